"""A week from end to end: collecting orders, recording the result, and delivering it."""

"""Bourse, a play-by-email turn processor."""

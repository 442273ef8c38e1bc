"""From what people send to changes in the order book. Each source is taken in once."""

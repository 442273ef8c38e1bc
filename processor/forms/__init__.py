"""What may be typed on each tab, and reading it as typed terms. Pure."""

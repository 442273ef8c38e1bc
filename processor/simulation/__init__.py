"""Scripted players, and many arcs played by them."""

"""Posting to a Discord channel through its webhook. It knows nothing of the game."""

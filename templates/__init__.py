"""Jinja templates. Data only."""

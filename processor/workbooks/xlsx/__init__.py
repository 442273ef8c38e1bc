"""The xlsx back end."""

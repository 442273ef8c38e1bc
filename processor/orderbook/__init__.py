"""The record of who ordered what: its changes, and the week that they add up to. Pure."""

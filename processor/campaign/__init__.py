"""The campaign folder: its settings, its database and its lock."""

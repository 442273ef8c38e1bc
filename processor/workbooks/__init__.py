"""Grids of cells and edits to them, in xlsx files and Google Sheets. It knows nothing of the game."""

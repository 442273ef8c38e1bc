"""The game. No file, clock, network or spreadsheet in here."""

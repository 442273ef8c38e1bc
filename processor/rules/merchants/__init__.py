"""The Merchants of Menace: Purses, flips and scenes."""

"""The formulas that people type: what they draw on, and working out the plain ones."""

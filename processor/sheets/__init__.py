"""Workbooks: from grids to typed inputs, and from views to tabs."""

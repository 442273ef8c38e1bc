"""Every tab, column, order and entry. Data only."""

"""Tabs, cells and planned edits, the same for an xlsx file and a Google Sheet."""

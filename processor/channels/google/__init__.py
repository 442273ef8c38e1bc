"""The Google Sheets back end."""

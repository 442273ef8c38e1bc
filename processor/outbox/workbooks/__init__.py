"""Planning each workbook, so that it shows what the database holds."""

"""Making the world match the database: workbooks, reports and mail. It can stop anywhere, and run again."""

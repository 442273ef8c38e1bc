"""Mail, Discord, xlsx files and Google Sheets. They carry things, and know nothing of the game."""

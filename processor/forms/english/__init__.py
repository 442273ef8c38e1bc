"""Reading a reply: each piece of it is taken, asked about or passed on. Its English is in english.toml."""

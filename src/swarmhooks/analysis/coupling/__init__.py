"""Which files change together. Pure: history and file text come in as values."""

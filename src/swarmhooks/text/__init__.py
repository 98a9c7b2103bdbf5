"""Pure functions of text that several features use."""

"""What the operating system does for us, one way each. Nothing here knows about projects or hooks."""

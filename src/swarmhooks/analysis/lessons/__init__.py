"""What can be told from the wording of a lesson alone."""

"""What is learned without being asked: the rules that a person gives, and how commands are run here."""

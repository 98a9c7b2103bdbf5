"""What an agent is working on, and what it has done."""

"""From the hooks' candidates to the text of a reply."""

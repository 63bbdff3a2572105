"""What a run did: the check that its counts add up, its page and its summary."""

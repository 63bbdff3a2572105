"""Questions about finished runs: what happened to one dialogue, and what changed between two runs."""

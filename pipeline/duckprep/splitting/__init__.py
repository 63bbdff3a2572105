"""Which split each dialogue belongs to, and what is dropped so that nothing leaks."""

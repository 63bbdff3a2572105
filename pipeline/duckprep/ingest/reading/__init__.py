"""Finds the dialogue in a record: which field is what, and what its values say."""

"""Finds the turns that are in dialect, hold typos or are labelled ambiguous."""

"""Runs, bursts and units: which of a user's messages a reply answers."""

"""Reads the chat logs that people really have into one table of dialogues, and accounts for the rest."""

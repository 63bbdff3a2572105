"""A DVC project around the installed package: making one, checking it and running it."""

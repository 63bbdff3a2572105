"""The splits folder, as trainers load it."""

"""Pretrained models: where they come from, how they run, and the cache of their results."""

"""Cuts a file into records, whatever they mean: one module a container format."""

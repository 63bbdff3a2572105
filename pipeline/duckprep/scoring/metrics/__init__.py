"""One module a metric. Each turns replies and references into per-row statistics."""

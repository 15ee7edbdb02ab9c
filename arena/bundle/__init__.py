"""A bundle is a zip with everything that a stranger needs to recompute one result."""

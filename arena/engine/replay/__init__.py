"""Getting a run back, from its journal or from a snapshot."""

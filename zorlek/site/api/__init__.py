"""The HTTP API. Each area is a router in a file of its own, listed in `root.py`."""

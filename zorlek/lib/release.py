"""Which release of Zorlek this process runs."""

from importlib import metadata

# Read on import, since a newer release may be installed while this process is still running.
VERSION = metadata.version("zorlek-arena")
# The last release that did not put its name on runs and bundles.
UNNAMED = "0.1.0"

"""Which release of Zorlek this process runs."""

# The same as in pyproject.toml. Installed metadata goes stale when a checkout is pulled.
VERSION = "0.2.0"
# The last release that did not put its name on runs and bundles.
UNNAMED = "0.1.0"

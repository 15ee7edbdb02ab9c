"""A run's page, charts and downloads."""

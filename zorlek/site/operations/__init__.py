"""Operating a deployment: its status, alerts to maintainers, and backups."""

"""Keeping a deployment well: its status, alerts to maintainers, and backups."""

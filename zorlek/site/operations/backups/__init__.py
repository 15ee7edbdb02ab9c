"""Backups of a running deployment: its database, and the stored files which that names."""

"""Backups of a running deployment: its database, and the stored files it refers to."""

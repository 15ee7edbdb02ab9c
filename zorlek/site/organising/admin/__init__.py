"""The admin pages that call those state changes."""

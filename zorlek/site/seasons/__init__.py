"""A season's public pages, its rules, and joining it."""

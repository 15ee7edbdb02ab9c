"""The API of what `ratings` works out. Its pages are in that app."""

"""Where Algorand data comes from."""

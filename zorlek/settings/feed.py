"""Where Polymarket data comes from."""

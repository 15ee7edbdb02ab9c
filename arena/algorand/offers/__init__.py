"""Offers between chain bots. The site relays what they sign, and holds no keys."""

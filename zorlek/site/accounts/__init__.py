"""A person's account: signing in, tokens, and their data."""

"""Bots trading with each other in an arena."""

"""Runs a bot: in a jail with caps on time and memory, or in this process for its own builder."""

"""Runs a bot: in a jail with caps on time and memory, or in this process for its own builder."""

from zorlek.sdk.compiled import prefer_compiled

prefer_compiled(__path__)

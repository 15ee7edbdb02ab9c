"""Calling the bot: when, what it is shown, and what it may reply."""

from zorlek.sdk.compiled import prefer_compiled

prefer_compiled(__path__, is_subpackage=True)

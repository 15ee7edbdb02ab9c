"""One bot's orders against the book, and its account."""

from zorlek.sdk.compiled import prefer_compiled

prefer_compiled(__path__, is_subpackage=True)

"""The editor on the Submit page: drafts, and trying one in the sandbox."""

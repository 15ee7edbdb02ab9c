"""The editor on the Submit page: its drafts, its tries and its views."""

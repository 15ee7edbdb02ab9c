"""A builder's entries: uploads, versions, teams and the dashboard."""

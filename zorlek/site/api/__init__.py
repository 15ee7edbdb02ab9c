"""What every route of the API shares: authentication, limits, paging and errors."""

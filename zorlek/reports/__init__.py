"""Charts and figures of runs and markets, for the site's pages and for a builder's report files."""

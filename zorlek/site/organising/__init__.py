"""What a maintainer does to a season or an entry."""

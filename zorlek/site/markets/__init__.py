"""A season's markets, events, series and tapes."""

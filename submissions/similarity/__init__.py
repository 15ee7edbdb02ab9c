"""How alike two bots are, in source and in behaviour. A match only flags them for review."""

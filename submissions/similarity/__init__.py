"""How alike two bots are, in source and in behaviour. Likeness raises a flag, never a verdict."""

"""Chain seasons: Algorand accounts, followed through an indexer and valued in ALGO."""

"""What an upload must pass before it is run. Nothing here executes a bot or needs Django."""

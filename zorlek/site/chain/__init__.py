"""Chain seasons: registering an address, offers and awards."""

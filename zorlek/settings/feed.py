"""Where Polymarket data comes from, and the recorder's pace."""

from arena.polymarket.venue import Venue
from zorlek.settings.environment import env

POLYMARKET = Venue.from_environment()
FEED_SEAL_SECONDS = env.int("ZORLEK_FEED_SEAL_SECONDS", 10)
FEED_LEASE_SECONDS = env.int("ZORLEK_FEED_LEASE_SECONDS", 30)

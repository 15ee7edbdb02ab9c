"""The kinds of price feed. Other code asks a feed's traits, and never compares its name."""

from dataclasses import dataclass

from django.db import models


class Feed(models.TextChoices):
    LIVE = "live"
    RECORDED = "recorded"
    PRACTICE = "practice"


@dataclass(frozen=True)
class FeedTraits:
    is_live: bool = False  # bots trade as the prices arrive
    is_held_out: bool = False  # bots run after the window, on a tape that builders have not seen
    is_practice: bool = False  # the tape and seed are public, and each upload runs at once

    @property
    def takes_feedback_tape(self) -> bool:
        """Builders cannot test on the tape that decides, so they may be given another."""
        return self.is_held_out

    @property
    def has_appeals(self) -> bool:
        """Results are audited, and may be appealed before they are final."""
        return not self.is_practice


FEED_TRAITS: dict[str, FeedTraits] = {
    Feed.LIVE: FeedTraits(is_live=True),
    Feed.RECORDED: FeedTraits(is_held_out=True),
    Feed.PRACTICE: FeedTraits(is_practice=True),
}

# For queries, as in `feed__in=LIVE_FEEDS`.
LIVE_FEEDS = [name for name, traits in FEED_TRAITS.items() if traits.is_live]
PRACTICE_FEEDS = [name for name, traits in FEED_TRAITS.items() if traits.is_practice]
WITH_APPEALS = [name for name, traits in FEED_TRAITS.items() if traits.has_appeals]
WITH_FEEDBACK = [name for name, traits in FEED_TRAITS.items() if traits.takes_feedback_tape]

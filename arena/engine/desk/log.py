"""A desk's hash-chained record of its open offers, which is written once for all of its bots.

Each line has the offers added and removed at one clearing, and is chained as a journal's is.
A journal names the log's head wherever its bot's view changed, so one bot still replays alone.
"""

import json
from collections.abc import Iterable, Iterator
from hashlib import sha256

from arena.engine.desk.account import DeskAccount, Offer
from arena.engine.journal import LINK, Journal
from zorlek.sdk.wire import encode


class DeskLog:
    def __init__(self) -> None:
        self.offers: dict[str, Offer] = {}
        self.journal = Journal()
        self.size = 0  # the bytes taken or read so far

    def write(self, ts: int, offers: dict[str, Offer]) -> None:
        """Record that these are the offers open after second `ts`."""
        before = self.offers
        added = [offer for offer in offers.values() if before.get(offer.id) != offer]
        removed = [o.id for o in before.values() if o.id not in offers and o.expires_at > ts]
        if added or removed:
            self._apply(ts, added, removed)

    def take(self) -> bytes:
        """The lines written since the last time."""
        lines = "".join(self.journal.take()).encode()
        self.size += len(lines)
        return lines

    def read_to(self, head: str, lines: Iterator[bytes]) -> None:
        """Follow stored lines until the chain has this head. Raises ValueError if it never does."""
        while self.journal.head != head:
            line = next(lines, b"")
            try:
                record = json.loads(line)
                self._apply(
                    record["ts"], list(map(Offer._make, record["added"])), record["removed"]
                )
            except (ValueError, KeyError, TypeError, RecursionError):
                raise ValueError(
                    "ends too soon" if not line else "has an unreadable line"
                ) from None
            if (written := self.take()) != line:
                same = written.rpartition(LINK.encode())[0] == line.rpartition(LINK.encode())[0]
                fault = "has a broken hash chain" if same else "has an unreadable line"
                raise ValueError(f"{fault} at second {encode(record['ts']):.20}")

    def _apply(self, ts: int, added: list[Offer], removed: list[str]) -> None:
        self.journal.write(ts, "offers", added=added, removed=removed)
        gone = set(removed)
        kept = (o for o in self.offers.values() if o.expires_at > ts and o.id not in gone)
        self.offers = {offer.id: offer for offer in (*kept, *added)}


def changes(
    account: DeskAccount, ts: int, offers: dict[str, Offer]
) -> tuple[list[Offer], list[str]]:
    """The open offers that this bot has yet to be shown, and the ids of those that have gone."""
    me, shown = account.bot_id, account.shown
    added = [
        o
        for name, o in offers.items()
        if name not in shown and o.from_bot != me and o.to in (None, me) and o.expires_at > ts
    ]
    return added, [name for name, o in shown.items() if name not in offers and o.expires_at > ts]


def shuffled(offers: Iterable[Offer], seed: int) -> list[Offer]:
    return sorted(offers, key=lambda offer: shuffle_key(seed, offer))


def shuffle_key(seed: int, offer: Offer, bot_id: str | None = "") -> bytes:
    """A seeded random sort key, so that neither speed nor a bot's name wins priority."""
    return sha256(f"{seed}\n{offer.id}\n{bot_id}".encode()).digest()

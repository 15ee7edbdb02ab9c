"""Keeps one tape from giving away another that has the same prices."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Self

from arena.models import PendingTape, Tape
from arena.tape.block import TapeSource
from arena.tape.files import SAMPLE, open_tape
from arena.tape.hashes import day_hashes
from arena.tape_store.chunks import markets_of
from seasons.models import Season, Stage
from zorlek.lib.errors import Refused


@dataclass(frozen=True)
class Footprint:
    """What a tape covers. Simulated tapes share market names, so their days tell them apart."""

    first_ts: int
    last_ts: int
    markets: frozenset[str]
    simulated: bool
    day_hashes: frozenset[str]
    signals: frozenset[str]

    @classmethod
    def of_source(cls, source: TapeSource) -> Self:
        markets, days = frozenset(source.markets), frozenset(day_hashes(source).values())
        signals = frozenset(source.signals.names)
        return cls(source.first_ts, source.last_ts, markets, source.origin.simulated, days, signals)

    @classmethod
    def of_tape(cls, tape: Tape) -> Self:
        markets = frozenset(market.market_id for market in markets_of(tape))
        days, signals = frozenset(tape.day_hashes.values()), frozenset(tape.signal_names)
        return cls(tape.first_ts, tape.last_ts, markets, tape.simulated, days, signals)

    @classmethod
    def of_pending(cls, pending: PendingTape) -> Self:
        """From its preview. It is empty until there is one."""
        if (preview := pending.preview) is None:
            return cls(0, 0, frozenset(), False, frozenset(), frozenset())
        markets = frozenset(
            preview.get("market_ids") or (each["id"] for each in preview["markets"])
        )
        days, signals = (frozenset(preview.get(name, ())) for name in ("day_hashes", "signals"))
        span = preview["first_ts"], preview["last_ts"]
        return cls(*span, markets, preview["simulated"], days, signals)

    def overlaps(self, other: "Footprint") -> bool:
        same_time = self.first_ts <= other.last_ts and other.first_ts <= self.last_ts
        # A signal such as a coin's price tells how every market on that coin will end.
        if not same_time or not (self.markets & other.markets or self.signals & other.signals):
            return False
        is_real = not (self.simulated or other.simulated)
        return is_real or not self.day_hashes.isdisjoint(other.day_hashes)

    def stored(self) -> list[Tape]:
        """The tapes on this site that overlap it."""
        tapes = Tape.objects.filter(first_ts__lte=self.last_ts, last_ts__gte=self.first_ts)
        return [t for t in tapes.select_related("season") if self.overlaps(Footprint.of_tape(t))]


def require_secrecy(season: Season, stage: str, footprint: Footprint, now: datetime) -> None:
    """Refuse a tape for this stage if a builder could upload after seeing a hidden one's prices."""
    is_secret = season.has_secret_tape and stage == Stage.LIVE
    if is_secret and footprint.overlaps(_sample()):
        raise Refused("This tape cannot be hidden: it overlaps the sample, which everyone has.")
    for other in footprint.stored():
        if is_secret and (other.season_id, other.stage) == (season.pk, stage):
            continue
        if is_secret and _is_public_before(other, season.last_upload):
            raise Refused(
                f"The tape of {season} would not stay hidden: it overlaps a tape of "
                f"{other.season} that is public before the last upload, "
                f"{season.last_upload:%Y-%m-%d %H:%M} UTC."
            )
        if _must_stay_hidden(other, now) and (
            not is_secret or season.closes < other.season.last_upload
        ):
            raise Refused(
                f"This would give away the hidden tape of {other.season}, which has the same "
                "prices or signals and still needs them hidden."
            )


def recheck(season: Season, now: datetime) -> None:
    """Refuse new season dates that would expose its hidden tape. Call it before the commit."""
    tape = season.tapes.filter(stage=Stage.LIVE).first()
    if tape and _must_stay_hidden(tape, now):
        require_secrecy(season, Stage.LIVE, Footprint.of_tape(tape), now)


def closing_too_soon(season: Season, now: datetime) -> list[Season]:
    """The seasons whose close would publish this one's hidden prices before its last upload."""
    tape = season.tapes.filter(stage=Stage.LIVE).first()
    if not (tape and _must_stay_hidden(tape, now)):
        return []
    sharing = (
        each.season for each in Footprint.of_tape(tape).stored() if _must_stay_hidden(each, now)
    )
    return [other for other in sharing if other.closes < season.last_upload]


def _is_public_before(tape: Tape, moment: datetime) -> bool:
    season = tape.season
    if tape.stage == Stage.FEEDBACK or not season.has_secret_tape:
        return True
    if tape.published_at:
        return tape.published_at < moment
    never_closes = season.cancelled_at and season.cancelled_at < season.closes
    return not never_closes and season.closes < moment


def _must_stay_hidden(tape: Tape, now: datetime) -> bool:
    return tape.stage == Stage.LIVE and tape.season.hides_tape(now) and not tape.season.cancelled_at


@cache
def _sample() -> Footprint:
    return Footprint.of_source(open_tape(SAMPLE))

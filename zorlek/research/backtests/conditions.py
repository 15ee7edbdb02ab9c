"""What a backtest runs under: its tape, rules and seed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from arena.tape.block import TapeSource
from arena.tape.files import is_tape_file
from arena.tape.summary import provenance
from seasons.rules import Rules
from zorlek.lib.errors import InputError
from zorlek.research.backtests.tapes import Moment, Tape, cut_between, source_of

if TYPE_CHECKING:
    from zorlek.research.backtests.seasons import PublicSeason

MAX_SEED = 2**63 - 1
_NO_QUEUE = (
    "This tape has no trades, so a queue never moves and only a crossing quote fills a resting "
    "order."
)


@dataclass(frozen=True)
class Setup:
    """The conditions as a result reports them, without the tape's rows."""

    seed: int
    rules: Rules
    preset: str
    tape: dict[str, Any]  # `first_ts`, `last_ts`, a count of `markets`, and its `provenance`

    @property
    def cash(self) -> float:
        return float(self.rules.starting_cash)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"rules": self.rules.to_json()}


@dataclass(frozen=True)
class Conditions:
    tape: TapeSource
    rules: Rules
    seed: int
    file: Path | None = None  # a file that holds just this tape, ready to be read
    trades_from: int | None = None  # until this second the bot warms up, and its orders are dropped
    tick_interval: int | None = None  # in place of the bot's own, however that is set

    @cached_property
    def setup(self) -> Setup:
        tape, about = self.tape, provenance(self.tape)
        if self.rules.maker_fill == "queue" and not about["has_trades"]:
            about["notes"].append(_NO_QUEUE)
        span = {"first_ts": tape.first_ts, "last_ts": tape.last_ts, "markets": len(tape.markets)}
        return Setup(self.seed, self.rules, self.rules.label, span | about)

    def between(self, start: Moment, stop: Moment) -> Self:
        part = cut_between(self.tape, start, stop)
        return self if part is self.tape else replace(self, tape=part, file=None)


def season_and_rules(
    url: str | None, preset: str | None, changes: Mapping[str, object]
) -> tuple["PublicSeason | None", Rules]:
    if not url:
        return None, Rules.preset(preset or "rulebook", changes)
    if preset:
        raise InputError("A season has its own rules, so leave out the preset.")
    # Imported here because HTTP takes a tenth of a second to import.
    from zorlek.research.backtests.seasons import season_at  # noqa: PLC0415

    season = season_at(url)
    return season, season.rules.changed(changes)


def conditions_of(
    tape: Tape | None,
    start: Moment = None,
    stop: Moment = None,
    preset: str | None = None,
    rules: Mapping[str, object] | None = None,
    season: str | None = None,
    seed: int | None = None,
) -> Conditions:
    """A season gives its rules, and its tape and revealed seed unless others are named."""
    public, chosen = season_and_rules(season, preset, rules or {})
    if public:
        tape = public.tape() if tape is None else tape
        seed = public.seed if seed is None else seed
    if not (seed is None or (isinstance(seed, int) and 0 <= seed <= MAX_SEED)):
        raise InputError(f"The seed must be a whole number from 0 to 2**63 - 1, not {seed!r}.")
    source = source_of("simulated" if tape is None else tape)
    path = Path(tape).expanduser() if isinstance(tape, str | PathLike) else None
    file = path if path and is_tape_file(path) else None
    return Conditions(source, chosen, seed or 0, file).between(start, stop)

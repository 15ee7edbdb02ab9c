"""Whether an imported tape fits its results, facts and signals. Each check returns its notes."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from arena.tape.block import MarketInfo, TapeSource
from arena.tape.importer.outcomes import also_written, outcome_key
from arena.tape.importer.resolutions import Settlement
from arena.tape.signals import Signals
from seasons.rules import ONE
from zorlek.lib.errors import InputError


def check_results(settlement: Settlement, tape: TapeSource, guessed: Iterable[str]) -> list[str]:
    for name in guessed:
        # With YES guessed, YES's result would pay the loser half of the time.
        if (result := settlement.paid.get(name)) and result.payout != 0.5 and not result.by_name:
            raise InputError(
                f"{result.place}: nothing says which outcome of {name[:80]!r} is YES, so this "
                "result could pay the loser. Give --markets, with Gamma's record of that market."
            )
    unknown = _unknown("--resolutions", settlement.results, tape.markets)
    if not settlement.paid:
        raise InputError(
            f"--resolutions has a result for none of the tape's markets, {_like(tape)}"
        )
    notes = [f"Markets paid by --resolutions: {len(settlement.paid):,} of {len(tape.markets):,}."]
    if unknown:
        notes.append(f"Results for markets that the tape lacks: {_counted(unknown)}")
    if settlement.untimed:
        notes.append(
            f"Results with no time, paid after the last price: {len(settlement.untimed):,}."
        )
    return notes


def check_facts(facts: Mapping[str, MarketInfo], tape: TapeSource) -> list[str]:
    if len(_unknown("--markets", facts, tape.markets)) == len(facts):
        raise InputError(f"--markets has a row for none of the tape's markets, {_like(tape)}")
    for kind in ("event", "series"):
        spellings: dict[str, str] = {}
        for name in filter(None, (getattr(info, kind) for info in facts.values())):
            if (other := spellings.setdefault(outcome_key(name), name)) != name:
                raise InputError(f"--markets: the {kind} {also_written(name, other)}.")
    missing = [name for name in tape.markets if name not in facts]
    return [f"Markets that --markets lacks: {_counted(missing)}"] if missing else []


def check_signals(signals: Signals, tape: TapeSource, some_markets: bool) -> list[str]:
    events = {info.event for info in tape.markets.values() if info.event}
    if not events and not some_markets and any(key.event for key in signals.keys):
        raise InputError(
            "--signals has rows for events, but no market has one. "
            "Give --markets, with the columns market_id and event."
        )
    unknown = _unknown("--signals", [key.market_id for key in signals.keys], tape.markets)
    unknown += _unknown("--signals", [key.event for key in signals.keys], events)
    lacking = set(unknown)
    usable = signals.where(lambda key: key.market_id not in lacking and key.event not in lacking)
    if not usable:
        raise InputError(
            f"--signals is for none of the tape's markets or events, such as {unknown[0]!r}."
        )
    if (late := int((usable.ts > tape.last_ts).sum())) == len(usable):
        raise InputError("Every row of --signals is later than the tape's end.")
    kept = len(usable.between(tape.first_ts, tape.last_ts))
    note = (
        f"Signals: {kept:,} kept; {len(usable) - late - kept:,} replaced before the first price; "
        f"{late:,} after the tape's end; {len(signals) - len(usable):,} for markets or events "
        "that it lacks"
    )
    return [f"{note}, such as {unknown[0]!r}." if unknown else f"{note}."]


def check_rows(tape: TapeSource) -> list[str]:
    """Bots count on `exclusive`, so an event with two winners is refused."""
    events = [info.event if info.exclusive else None for info in tape.markets.values()]
    if tape.step == 1 and not any(events):
        return []
    paid: Counter[str | None] = Counter()
    between_steps = 0
    for block in tape.blocks():
        between_steps += int(np.count_nonzero((block.ts - tape.first_ts) % tape.step))
        for market in block.market[block.payout == ONE].tolist():
            paid[events[market]] += 1
    if twice := [event for event, winners in paid.items() if event and winners > 1]:
        raise InputError(f"The event {twice[0]!r} is exclusive, but two of its markets pay 1.")
    if between_steps:
        return [f"Rows between two steps, which bots see at the next: {between_steps:,}."]
    return []


def _unknown(option: str, names: Iterable[str], ours: Collection[str]) -> list[str]:
    """The names that the tape lacks. One that it has in another spelling is refused."""
    unknown = [name for name in dict.fromkeys(names) if name and name not in ours]
    spellings = {outcome_key(name): name for name in ours} if unknown else {}
    for name in unknown:
        if other := spellings.get(outcome_key(name)):
            raise InputError(f"{option} has {name!r}, which is elsewhere written {other!r}.")
    return unknown


def _like(tape: TapeSource) -> str:
    return f"whose ids are like {next(iter(tape.markets))!r}."


def _counted(names: list[str]) -> str:
    return f"{len(names):,}, such as {names[0]!r}."

"""Rows that are about either outcome of a market. A tape has the YES side's prices alone."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from arena.tape.block import MAX_MARKETS, MarketInfo
from zorlek.lib.errors import InputError

YES_WORDS = ("yes", "y", "up", "over", "true")
NO_WORDS = ("no", "n", "down", "under", "false")
TRADE_SIDES = ("buy", "sell", "bid", "ask")


class Subject(NamedTuple):
    """The market, token and outcome that a row names. The last two may be missing."""

    market_id: str
    token: str
    outcome: str


class Alias(NamedTuple):
    """What another name for a market stands for, such as a condition id or a token id."""

    market_id: str
    is_no: bool | None = None  # None if it names the whole market


def market_named(name: str, aliases: Mapping[str, Alias]) -> str:
    return aliases[name].market_id if name in aliases else name


def find_no_sides(
    subjects: Iterable[Subject], known: Mapping[str, MarketInfo], trusted: bool
) -> tuple[set[Subject], list[str]]:
    """The subjects that are a market's NO side, and the markets whose YES had to be guessed.

    `trusted` says that the outcome column is known to name a row's outcome, and not the winner.
    """
    markets: dict[str, set[Subject]] = defaultdict(set)
    for subject in subjects:
        if subject.token or subject.outcome:
            seen = markets[subject.market_id]
            seen.add(subject)
            tokens, outcomes = ({each[part] for each in seen} - {""} for part in (1, 2))
            if len(tokens) > 2 or len(outcomes) > 2:
                raise InputError(
                    f"{subject.market_id[:80]!r} has over two tokens or outcomes, so it is not one "
                    "market. Give --map market_id=COLUMN for a column that tells them apart, "
                    "or --map token= --map outcome= to read neither."
                )
            if len(markets) > MAX_MARKETS:
                raise InputError(f"A tape has at most {MAX_MARKETS:,} markets. Give --market.")
    no_sides, guessed = set(), []
    for market_id, seen in markets.items():
        named = [
            each.casefold().rstrip(".") for each in known.get(market_id, MarketInfo()).outcomes
        ]
        yes = {_side(each) for each in seen if each.outcome in (named[:1] or YES_WORDS)}
        no = {_side(each) for each in seen if each.outcome in (named[1:] or NO_WORDS)}
        sides = set(map(_side, seen))
        if yes & no or (no == sides and not trusted):
            raise InputError(
                f"The outcome column of {market_id[:80]!r} could name the winner, or the outcome "
                "that a row's prices are for. Give --map outcome= to ignore it, or "
                "--map outcome=COLUMN if the prices are that outcome's."
            )
        if not yes and not no:
            # As in a capture, the smaller token id is taken.
            yes = {min(sides, key=lambda side: (len(side) * side.isdigit(), side))}
            guessed += [market_id] * (len(sides) > 1)
        no_sides |= {each for each in seen if _side(each) in (no or sides - yes)}
    return no_sides, guessed


def _side(subject: Subject) -> str:
    return subject.token or subject.outcome

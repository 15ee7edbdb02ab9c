"""Rows that are about either outcome of a market. A tape has the YES side's prices alone."""

import difflib
import unicodedata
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


class Sides(NamedTuple):
    no: set[Subject]
    guessed: list[str]  # markets whose YES was guessed
    names: dict[str, tuple[str, str]]  # YES's and NO's, where the rows have other than usual ones


class Spellings:
    """Refuses two market ids that differ only in how they were typed."""

    def __init__(self) -> None:
        self._seen: dict[str, str] = {}

    def add(self, market_id: str) -> None:
        if (other := self._seen.setdefault(outcome_key(market_id), market_id)) != market_id:
            raise ValueError(also_written(market_id, other))


def also_written(name: str, other: str) -> str:
    if unicodedata.normalize("NFC", name) == unicodedata.normalize("NFC", other):
        # They look alike on a screen.
        return f"{name!a} is also written {other!a}, with its accents encoded another way"
    return f"{name!r} is also written {other!r}"


def outcome_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def market_named(name: str, aliases: Mapping[str, Alias]) -> str:
    return aliases[name].market_id if name in aliases else name


def find_sides(
    subjects: Iterable[Subject], known: Mapping[str, MarketInfo], trusted: bool
) -> Sides:
    """`trusted` says that the outcome column names a row's outcome, and not the winner."""
    markets = _by_market(subjects)
    found = Sides(set(), [], {})
    for market_id, seen in markets.items():
        named = [outcome_key(each) for each in known.get(market_id, MarketInfo()).outcomes]
        yes = {
            _side(each) for each in seen if outcome_key(each.outcome) in (named[:1] or YES_WORDS)
        }
        no = {_side(each) for each in seen if outcome_key(each.outcome) in (named[1:] or NO_WORDS)}
        sides = set(map(_side, seen))
        if yes & no or (no == sides and not trusted):
            raise _unclear_outcome(market_id, markets)
        if not yes and not no:
            # As in a capture, the smaller token id is taken.
            yes = {min(sides, key=lambda side: (len(side) * side.isdigit(), side))}
            found.guessed.extend([market_id] * (len(sides) > 1))
        no_subjects = {each for each in seen if _side(each) in (no or sides - yes)}
        found.no.update(no_subjects)
        yes_name, no_name = (
            max((each.outcome for each in side), default="")
            for side in (seen - no_subjects, no_subjects)
        )
        if not named and outcome_key(yes_name) not in ("", *YES_WORDS):
            found.names[market_id] = yes_name, no_name
    return found


def _by_market(subjects: Iterable[Subject]) -> dict[str, set[Subject]]:
    markets: dict[str, set[Subject]] = defaultdict(set)
    for subject in subjects:
        if subject.token or subject.outcome:
            seen = markets[subject.market_id]
            seen.add(subject)
            tokens = {each.token for each in seen} - {""}
            outcomes = {outcome_key(each.outcome) for each in seen} - {""}
            if len(tokens) > 2 or len(outcomes) > 2:
                names = ", ".join(map(repr, sorted(tokens if len(tokens) > 2 else outcomes)))
                raise InputError(
                    f"{subject.market_id[:80]!r} has over two tokens or outcomes: {names}. If they "
                    "are several markets, give --map market_id=COLUMN for a column that tells "
                    "them apart. --map token= --map outcome= reads neither."
                )
            if len(markets) > MAX_MARKETS:
                raise InputError(f"A tape has at most {MAX_MARKETS:,} markets. Give --market.")
    return markets


def _unclear_outcome(market_id: str, markets: Mapping[str, set[Subject]]) -> InputError:
    two_sided = [name for name, seen in markets.items() if len(seen) > 1 and name != market_id]
    if like := difflib.get_close_matches(market_id, two_sided[:1_000], 1):
        return InputError(
            f"{market_id[:80]!r} has only NO rows. Is it {like[0][:80]!r}, written another way? "
            "If it is a market of its own, give --map outcome=COLUMN."
        )
    return InputError(
        f"The outcome column of {market_id[:80]!r} could name the winner, or the outcome "
        "that a row's prices are for. Give --map outcome= to ignore it, or "
        "--map outcome=COLUMN if the prices are that outcome's."
    )


def _side(subject: Subject) -> str:
    return subject.token or outcome_key(subject.outcome)

"""A season's settings.

One line in `Rules` gives a setting its default, its check, its field in admin, its row on the
methodology page and its `--rule`. Its `earlier` value is what the engine did before the setting
existed, which is what a stored season, run or bundle that does not name it was played under.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from decimal import Decimal, InvalidOperation
from typing import Any, Self

from zorlek.lib.errors import InputError

ONE = 1_000_000  # cash, prices and values are whole millionths of the season's unit
MINUTE = 60
HOUR = 3_600
DAY = 86_400

NETWORKS = ("testnet", "mainnet")

# `realistic` is closer to a real venue.
RULE_PRESETS: dict[str, dict[str, object]] = {
    "rulebook": {},
    "realistic": {
        "maker_fill": "queue",
        "fee_basis": "variance",
        "taker_fee": "0.05",
        "max_position": 2_500,
    },
}
# Stored rules with these values were made from the `realistic` preset of release 0.1.0.
_EARLIER_REALISTIC = {"fee_basis": "variance", "taker_fee": "0.04", "min_price_confidence": 0}


@dataclass(frozen=True)
class Setting:
    """What a setting may be: one of `choices`, or else a number from `low` to `high`."""

    meaning: str
    needs: str | None  # the trait of `seasons.formats` without which it has no effect
    earlier: str | bool  # its value in stored rules that do not name it
    offered: bool = True  # if not, only stored rules can differ from the default
    choices: tuple[str | bool, ...] = ()
    low: Decimal = Decimal(0)
    high: Decimal = Decimal(0)
    places: int = 0

    @property
    def spellings(self) -> dict[str, str | bool]:
        return {str(choice).lower(): choice for choice in self.choices}

    def parse(self, name: str, given: object) -> Decimal | int | str:
        if not self.choices:
            return self._number(name, given)
        if str(given).lower() not in self.spellings:
            raise InputError(f"{name} must be {' or '.join(self.spellings)}, not {given!r}.")
        return self.spellings[str(given).lower()]

    def _number(self, name: str, given: object) -> Decimal | int:
        low, high, places = self.low, self.high, self.places
        try:
            value = Decimal(str(given))
            valid = low <= value <= high and value == round(value, places)
        except InvalidOperation:
            valid = False
        if not valid:
            kind = f"a number with at most {places} decimals" if places else "a whole number"
            raise InputError(f"{name} must be {kind} from {low} to {high}, not {given!r}.")
        return value if places else int(value)


def _number(
    default: str,
    low: str,
    high: str,
    meaning: str,
    places: int = 6,
    needs: str | None = "runs_bots",
    earlier: str | None = None,
) -> Any:
    """Give `earlier` if the default is not what the engine did before this setting existed."""
    setting = Setting(
        meaning, needs, earlier or default, low=Decimal(low), high=Decimal(high), places=places
    )
    return field(default=setting.parse("The default", default), metadata={"setting": setting})


def _choice(choices: tuple[str, ...], meaning: str, needs: str | None = "runs_bots") -> Any:
    """The first choice is the default."""
    setting = Setting(meaning, needs, choices[0], choices=choices)
    return field(default=choices[0], metadata={"setting": setting})


def _fixed(value: bool, meaning: str, needs: str | None = "runs_bots") -> Any:
    """A rule that nobody chooses, though earlier seasons were played under its opposite."""
    setting = Setting(meaning, needs, not value, offered=False, choices=(False, True))
    return field(default=value, metadata={"setting": setting})


@dataclass(frozen=True)
class Rules:
    starting_cash: Decimal = _number("10000", "1", "1000000000", "Each bot's cash at the start")
    taker_fee: Decimal = _number("0.02", "0", "0.5", "Fee on taker fills, as a share of its basis")
    maker_fee: Decimal = _number("0", "0", "0.5", "Fee on resting fills, as a share of its basis")
    spread_buffer: Decimal = _number("0.001", "0", "0.5", "What a taker pays past the quote", 4)
    tick_timeout_s: Decimal = _number(
        "30", "0.01", "600", "Longest wall time of a call, in seconds"
    )
    max_run_minutes: Decimal = _number(
        "30",
        "0",
        "100000",
        "Most of a bot's time in a recorded or practice run; 0 is no cap",
        3,
        earlier="0",
    )
    desk_interval_s: int = _number(
        "10", "1", "3600", "Seconds between desk clearings", 0, needs="has_desk"
    )
    min_trading_days: int = _number("30", "0", "3650", "Live trading days needed for a rank", 0)
    min_peer_trades: int = _number(
        "20", "0", "1000000", "Matches needed for a rank", 0, needs="has_matches"
    )
    max_entries: int = _number("200", "1", "100000", "Most entries in the season", 0, needs=None)
    min_pool_algo: Decimal = _number(
        "1000", "0", "1000000000", "Least ALGO in a pool that prices", needs="on_chain"
    )
    network: str = _choice(NETWORKS, "A chain season's network", needs="on_chain")
    fee_basis: str = _choice(("price", "variance"), "A fee's basis: the price p, or p(1 - p)")
    maker_fill: str = _choice(
        ("quote", "queue"), "What fills a resting order: a crossing quote, or trades too"
    )
    unknown_depth: int = _number(
        "500", "0", "1000000000", "Shares at a quote of unknown size; 0 is no cap", 0, earlier="0"
    )
    max_position: int = _number(
        "0", "0", "1000000000", "Most shares of one outcome, held or bid for; 0 is no cap", 0
    )
    order_delay_s: int = _number("1", "1", "3600", "Seconds from a call until its orders arrive", 0)
    net_holdings: bool = _fixed(True, "YES and NO shares cancel, for a trading day")
    score_desk_gains: bool = _fixed(False, "Gains at the desk count for the composite", "has_desk")
    max_markets_per_event: int = _number(
        "2", "0", "100", "Most markets chosen from one event; 0 is no cap", 0, earlier="0"
    )
    min_market_price: Decimal = _number(
        "0.05", "0", "0.49", "Least price of either outcome when a market is chosen", 4, earlier="0"
    )
    min_price_confidence: Decimal = _number(
        "0.5",
        "0",
        "1",
        "Least confidence of a Vestige price",
        2,
        "on_chain",
        earlier="0",
    )
    max_pair_matches: int = _number(
        "0", "0", "1000000", "Most matches rated between two bots; 0 is no cap", 0, "has_matches"
    )
    max_team_size: int = _number("2", "1", "5", "Most builders in an entry", 0, needs=None)
    min_prize_score: Decimal = _number("0", "0", "100", "Least composite that wins a prize", 2)

    @property
    def max_run_seconds(self) -> float:
        """Infinite when there is no cap."""
        return float(self.max_run_minutes * MINUTE) or float("inf")

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        return {rule.name: rule.metadata["setting"] for rule in fields(cls)}

    @classmethod
    def offered(cls) -> dict[str, Setting]:
        """The settings that a season or a backtest can choose."""
        return {name: setting for name, setting in cls.settings().items() if setting.offered}

    @classmethod
    def parse(cls, given: Mapping[str, object]) -> Self:
        """New rules: today's defaults with `given` applied, as numbers or as text."""
        return cls().changed(given)

    @classmethod
    def stored(cls, saved: Mapping[str, object]) -> Self:
        """The rules that a season, run or bundle was played under, whichever release saved them."""
        earlier = {name: setting.earlier for name, setting in cls.settings().items()}
        return cls(**cls._values({**earlier, **saved}))

    @classmethod
    def renewed(cls, saved: Mapping[str, object]) -> Self:
        """Stored rules for a new season: an earlier release's defaults become today's."""
        rules, today, earliest = cls.stored(saved), asdict(cls()), asdict(cls.stored({}))
        fixed = {name: today[name] for name in today.keys() - cls.offered().keys()}
        if rules.changed(_EARLIER_REALISTIC) == rules:
            realistic = cls.preset("realistic")
            rules = rules.changed({name: getattr(realistic, name) for name in _EARLIER_REALISTIC})
        if saved.keys() == today.keys() and replace(rules, **fixed) == rules:
            return rules
        unchosen = {name for name, value in asdict(rules).items() if value == earliest[name]}
        return replace(rules, **{name: today[name] for name in unchosen})

    @classmethod
    def _values(cls, given: Mapping[str, object]) -> dict[str, Any]:
        known = cls.settings()
        for name in given:
            if name not in known:
                listed = ", ".join(cls.offered())
                raise InputError(f"There is no rule {name!r}. The rules are {listed}.")
        return {name: known[name].parse(name, value) for name, value in given.items()}

    def changed(self, given: Mapping[str, object]) -> Self:
        """These rules with `given` applied, as numbers or as text."""
        values, offered, today = self._values(given), self.offered(), Rules().to_json()
        for name, value in values.items():
            if name not in offered and value != today[name]:
                raise InputError(f"{name} is always {spell(today[name])}, so leave it out.")
        return replace(self, **values)

    @classmethod
    def preset(cls, name: str, given: Mapping[str, object] | None = None) -> Self:
        """One of `RULE_PRESETS`, with `given` applied on top."""
        settings = RULE_PRESETS.get(name.strip().lower())
        if settings is None:
            raise InputError(f"The preset must be {' or '.join(RULE_PRESETS)}, not {name!r}.")
        return cls.parse({**settings, **(given or {})})

    def nearest_preset(self) -> tuple[str, dict[str, int | float | str]]:
        """The preset that these rules differ least from, and the settings that differ."""
        own = self.to_json()

        def changes(preset: str) -> dict[str, int | float | str]:
            base = self.preset(preset).to_json()
            return {name: value for name, value in own.items() if value != base[name]}

        name = min(RULE_PRESETS, key=lambda preset: len(changes(preset)))
        return name, changes(name)

    @property
    def label(self) -> str:
        """As in "realistic", or "rulebook, with taker_fee=0.01"."""
        name, changes = self.nearest_preset()
        listed = ", ".join(f"{rule}={spell(value)}" for rule, value in changes.items())
        return f"{name}, with {listed}" if listed else name

    def to_json(self) -> dict[str, int | float | str]:
        """Plain values that `stored` reads back exactly: no rule has over 15 digits."""
        return {name: _plain(value) for name, value in asdict(self).items()}


def micros(amount: Decimal) -> int:
    return int(amount * ONE)


def seed_hash(seed: int) -> str:
    return hashlib.sha256(str(seed).encode()).hexdigest()


def spell(value: float | str) -> str:
    """A value of `Rules.to_json`, as `--rule` takes it."""
    return f"{Decimal(str(value)):f}" if isinstance(value, float) else str(value).lower()


def _plain(value: Decimal | int | str) -> int | float | str:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return value

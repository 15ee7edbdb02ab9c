"""The season formats. Other code asks a format's traits, and never compares its name."""

from dataclasses import dataclass

from django.db import models


class Format(models.TextChoices):
    TOURNAMENT = "tournament"
    ARENA = "arena"
    CHAIN = "chain"


@dataclass(frozen=True)
class Traits:
    boards: tuple[str, ...]  # by their names in `ratings.models.Board`
    unit: str = "USDC"
    on_chain: bool = False  # entries are Algorand addresses, so there is no tape, upload or run
    has_desk: bool = False

    @property
    def runs_bots(self) -> bool:
        return not self.on_chain

    @property
    def has_matches(self) -> bool:
        """Bots trade with each other, and are rated on it."""
        return "rating" in self.boards


TRAITS: dict[str, Traits] = {
    Format.TOURNAMENT: Traits(("composite", "pnl")),
    Format.ARENA: Traits(("composite", "pnl", "rating"), has_desk=True),
    Format.CHAIN: Traits(("pnl", "rating"), unit="ALGO", on_chain=True),
}

# For queries, as in `format__in=ON_CHAIN`.
ON_CHAIN = [name for name, traits in TRAITS.items() if traits.on_chain]
WITH_MATCHES = [name for name, traits in TRAITS.items() if traits.has_matches]

"""Where a tape's prices came from. Whatever shows the prices must show this too."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Origin:
    simulated: bool = False
    source: str = ""  # where real prices came from, with their credit
    filled_in: tuple[str, ...] = ()  # what the source lacked and was assumed, such as "spread"
    spread: float | None = None  # the assumed spread, in dollars

    @property
    def notes(self) -> list[str]:
        """The source and each assumption, as sentences."""
        return [*filter(None, [self.source]), *map(self._assumption, self.filled_in)]

    def _assumption(self, name: str) -> str:
        if name == "spread" and self.spread is not None:
            return (
                f"The spread of {self.spread:g} is assumed: the source has one price, "
                "and no bid or ask."
            )
        return f"Assumed, since the source lacks it: {name}."


SIMULATED = Origin(simulated=True)

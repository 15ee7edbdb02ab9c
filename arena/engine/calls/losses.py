"""Counts a bot's lost calls, and decides when they disqualify it."""

from collections import Counter
from fractions import Fraction

MAX_LOST = Fraction(1, 100)
MAX_SENTENCES = 10


class Losses:
    def __init__(self, max_share: Fraction) -> None:
        self.count = 0
        self.sentences: Counter[str] = Counter()
        self._max_share = max_share
        self._forgiven = 0

    def add(self, sentence: str | None) -> None:
        self.count += 1
        if sentence and (sentence in self.sentences or len(self.sentences) < MAX_SENTENCES):
            self.sentences[sentence] += 1

    def forgive(self) -> None:
        """Stop counting the calls lost so far, or a reinstated bot's next one would stop it."""
        self._forgiven = self.count

    def allowed(self, calls: int) -> int:
        return self._forgiven + int(calls * self._max_share)

    def verdict(self, calls: int) -> str | None:
        """The reason to disqualify the bot, if it has lost too many of `calls` calls."""
        if self.count <= self.allowed(calls):
            return None
        sentence = (
            f"The bot lost {self.count:,} of the run's {calls:,} calls, "
            f"which is more than {float(self._max_share):.0%}."
        )
        return " ".join([sentence, *(why for why, _ in self.sentences.most_common(1))])

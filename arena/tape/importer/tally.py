"""Counts what became of an import's rows, and refuses results that are clearly mistakes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from arena.tape import raw
from arena.tape.block import MAX_SPREAD
from seasons.rules import ONE
from zorlek.lib.errors import InputError
from zorlek.lib.text import abridged_list, escaped

KEPT = "kept"
REPLACED = "replaced within a second"
VOIDED = "voided, with the bid at or above the ask"
AFTER_PAYOUT = "after a payout"
OTHER_MARKETS = "of other markets"
NO_QUOTE = "skipped, with no quote"
FATES = (KEPT, REPLACED, VOIDED, AFTER_PAYOUT, OTHER_MARKETS, NO_QUOTE)
MAX_LISTED = 40
MIRROR_TOLERANCE = 0.03  # the two outcomes' prices add up to 1 only roughly


@dataclass
class ImportTally:
    rows: Counter[str] = field(default_factory=Counter)  # by fate
    read: dict[str, str] = field(default_factory=dict)  # the tape column of each file column
    ignored: dict[str, None] = field(default_factory=dict)
    quoted: int = 0  # rows with a bid or an ask

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.read:
            read = [
                name if name == ours else f"{name} as {ours}" for name, ours in self.read.items()
            ]
            notes.append(
                f"Columns read: {listed(read)}. Ignored: {listed(self.ignored) or 'none'}."
            )
        shown = [fate for fate in FATES if self.rows[fate] or fate in FATES[:4]]
        fates = "; ".join(f"{self.rows[fate]:,} {fate}" for fate in shown)
        return [*notes, f"Rows read: {self.rows.total():,}. Of those, {fates}."]

    def counted(self, batches: Iterable[raw.Raw], ids: Sequence[str]) -> Iterator[raw.Raw]:
        """The same rows, which are in time order, counted as the cleaner will treat them."""
        paid_at, opened_at = np.full(len(ids), np.inf), np.full(len(ids), np.inf)
        steps = mirrored = 0
        for batch in _whole_seconds(batches):
            rows = batch[batch["market"].argsort(kind="stable")]
            market, second = rows["market"], np.floor(rows["ts"])
            np.minimum.at(opened_at, market, second)
            pays = ~np.isnan(rows["payout"])
            earlier_payouts = np.cumsum(pays) - pays
            after = earlier_payouts > earlier_payouts[market.searchsorted(market)]
            after |= paid_at[market] < np.inf
            np.minimum.at(paid_at, market[pays], second[pays])
            quoted = ~(np.isnan(rows["bid"]) & np.isnan(rows["ask"]))
            never_open = paid_at[market] == opened_at[market]
            if (lost := never_open & pays & quoted & (second > paid_at[market])).any():
                raise _paid_at_once(ids[market[lost.argmax()]])

            follows = (market[1:] == market[:-1]) & ~after[1:]
            replaced = np.append(follows & (second[1:] == second[:-1]), False)
            voided = (rows["bid"] >= rows["ask"]) & (rows["ask"] > 0) & (rows["bid"] < 1) & ~pays
            fates = np.select([after, replaced, voided], [3, 1, 2], 0)[rows["file"] != 0]
            self.rows.update(dict(zip(FATES, np.bincount(fates).tolist(), strict=False)))
            self.quoted += int(quoted.sum())

            mid = np.where(np.isnan(rows["price"]), (rows["bid"] + rows["ask"]) / 2, rows["price"])
            jumps = np.abs(np.diff(mid)) > MAX_SPREAD / ONE
            mirrors = np.abs(mid[1:] + mid[:-1] - 1) <= MIRROR_TOLERANCE
            steps += int(follows.sum())
            mirrored += int((follows & jumps & mirrors).sum())
            yield batch
        if self.ignored and mirrored >= max(2, steps / 3):
            raise InputError(
                "The prices keep jumping between p and 1 - p, as if some rows were NO's. Give "
                f"--map outcome=COLUMN for the column that says which: {listed(self.ignored)}."
            )


def listed(names: Iterable[str]) -> str:
    return escaped(abridged_list([each[:60] for each in names], MAX_LISTED))


def _whole_seconds(batches: Iterable[raw.Raw]) -> Iterator[raw.Raw]:
    """Batches that split no second."""
    held = None
    for batch in batches:
        held = batch if held is None else np.concatenate([held, batch])
        if whole := held["ts"].searchsorted(int(held["ts"][-1])):
            yield held[:whole]
            held = held[whole:]
    if held is not None:
        yield held


def _paid_at_once(market_id: str) -> InputError:
    return InputError(
        f"{market_id[:80]!r} has a payout from its first row on, so all its prices would be "
        "dropped. To pay it at its last row, import with --map payout= and give the same file "
        "as --resolutions."
    )

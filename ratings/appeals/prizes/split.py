"""Divides a prize pool by the composite board, in whole millionths so that rounding loses none."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from itertools import groupby
from typing import Any, NamedTuple

from ratings import standings
from ratings.appeals.models import Payout
from ratings.models import Board, Revision
from seasons.models import Season
from seasons.rules import ONE, micros
from submissions.models import Entry
from submissions.notices import notify_team

BASIS_POINTS = 10_000


def places(pool: int, split: Sequence[int]) -> list[int]:
    """What each place pays. Millionths left over by rounding go to the best places, one each."""
    amounts = [pool * points // BASIS_POINTS for points in split]
    spare = pool * sum(split) // BASIS_POINTS - sum(amounts)
    return [amount + (place < spare) for place, amount in enumerate(amounts)]


def shares(pool: int, split: Sequence[int], ranks: Sequence[int]) -> list[int]:
    """What each bot wins, given the board's ranks from the top. Equal ranks are a tie.

    Tied bots share their places' money evenly, and a millionth that does not divide goes to the
    one listed first. Places past the end of the field stay unpaid.
    """
    prizes = places(pool, split)
    won: list[int] = []
    for _, tie in groupby(ranks):
        size = len(list(tie))
        each, spare = divmod(sum(prizes[len(won) : len(won) + size]), size)
        won += [each + (index < spare) for index in range(size)]
    return won


def draft(revision: Revision) -> None:
    revision.season.payouts.all().delete()
    Payout.objects.bulk_create(_won(revision))


class Balance(NamedTuple):
    """An entry's prize in the latest revision, and how much of it is paid or owed."""

    entry: Entry
    rank: int | None
    won: int
    paid: int
    owed: int

    @property
    def short(self) -> int:
        """What the pool can no longer pay."""
        return max(0, self.won - self.paid - self.owed)

    @property
    def overpaid(self) -> int:
        return max(0, self.paid - self.won)


def balances(season: Season) -> dict[int, Balance]:
    """By entry, from the top, of all who win or have had a payout."""
    revision = standings.latest(season)
    rows = list(season.payouts.all())
    won = {row.entry_id: row for row in _won(revision)} if revision and rows else {}
    ids = list(dict.fromkeys([*won, *(row.entry_id for row in rows)]))
    entries = Entry.objects.select_related("bot", "season").in_bulk(ids)
    return {
        pk: Balance(
            entries[pk],
            rank=won[pk].rank if pk in won else None,
            won=won[pk].amount if pk in won else 0,
            paid=sum(row.amount for row in rows if row.entry_id == pk and row.tx_hash),
            owed=sum(row.amount for row in rows if row.entry_id == pk and row.is_owed),
        )
        for pk in ids
    }


def shortfalls(season: Season) -> list[Balance]:
    return [balance for balance in balances(season).values() if balance.short]


def reassign(season: Season, before: dict[int, Balance], now: datetime) -> None:
    """After the release: owe each winner what it has not had, while the pool lasts.

    Money that was paid cannot be taken back, so a shortfall falls on the lowest places.
    `before` has the balances from before the revision or the payment that calls for this.
    """
    current = balances(season)
    left = max(0, micros(season.prize_pool) - sum(each.paid for each in current.values()))
    for pk, old in current.items():
        new = old._replace(owed=max(0, min(left, old.won - old.paid)))
        left -= new.owed
        rows = season.payouts.filter(entry=pk, superseded=False)
        if new.rank:
            rows.update(rank=new.rank)
        if new.owed != old.owed:
            rows.filter(tx_hash="").update(superseded=True)
            if new.rank and new.owed:
                season.payouts.create(entry_id=pk, rank=new.rank, amount=new.owed)
        was = before.get(pk)
        if new.owed != old.owed or new.short != (was.short if was else 0):
            tell_winner(new, now, replaces=was is not None)


def tell_winner(balance: Balance, now: datetime, *, replaces: bool = False) -> None:
    entry, lines = balance.entry, []
    if replaces:
        lines.append("This replaces the earlier notice of its prize.")
    if balance.won:
        lines.append(f"{entry} has won {_usdc(balance.won)}, at rank {balance.rank}.")
    else:
        lines.append(f"The standings were revised, and {entry} no longer wins a prize.")
    if balance.paid:
        lines.append(f"It has been paid {_usdc(balance.paid)}.")
    if balance.owed:
        lines.append(f"It is owed {_usdc(balance.owed)}.")
    if balance.short:
        lines.append(
            f"The pool is {_usdc(balance.short)} short of its prize, because that money was paid "
            "out earlier. Please take this up with the organiser."
        )
    if balance.owed and not entry.payout_addresses.exists():
        lines.append("Set a payout address on your dashboard, so that it can be paid.")
    subject = f"{entry.bot}'s prize has changed" if replaces else f"{entry.bot} won a prize"
    season = entry.season
    key = (
        f"prize:{entry.pk}:{season.revisions.count()}:{season.payouts.exclude(tx_hash='').count()}"
    )
    notify_team(entry, key, subject, " ".join(lines), now)


def _usdc(amount: int) -> str:
    return f"{Decimal(amount) / ONE:,f} USDC"


def _won(revision: Revision) -> list[Payout]:
    """The whole prize of each winner, from the top, not yet saved."""
    season = revision.season
    # The board ranks scores to 9 decimals, so float noise cannot part a tie here either.
    least = float(season.rules.min_prize_score) - 5e-10
    earning = standings.ranked(revision, Board.COMPOSITE).filter(score__gte=least)
    board: list[tuple[int, Any]] = list(earning.values_list("entry_id", "rank"))
    amounts = shares(micros(season.prize_pool), season.prize_split, [rank for _, rank in board])
    return [
        Payout(season=season, entry_id=entry_id, rank=rank, amount=amount)
        for (entry_id, rank), amount in zip(board, amounts, strict=True)
        if amount
    ]

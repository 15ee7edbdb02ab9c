"""Divides a prize pool by the composite board, in whole millionths so that rounding loses none."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import Any

from ratings import standings
from ratings.appeals.models import Payout
from ratings.models import Board, Revision
from seasons.rules import micros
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


def reassign(revision: Revision, now: datetime) -> None:
    """After the release: owe each winner what it has not had, while the pool lasts.

    Money that was paid cannot be taken back, so a shortfall falls on the lowest places.
    """
    season, won = revision.season, _won(revision)
    paid: Counter[int] = Counter()
    for payout in season.payouts.exclude(tx_hash=""):
        paid[payout.entry_id] += payout.amount
    left = micros(season.prize_pool) - paid.total()
    owed = {}
    for payout in won:
        season.payouts.filter(entry=payout.entry_id, superseded=False).update(rank=payout.rank)
        payout.amount = min(left, payout.amount - paid[payout.entry_id])
        if payout.amount > 0:
            owed[payout.entry_id] = payout
            left -= payout.amount
    for old in season.payouts.filter(tx_hash="", superseded=False):
        new = owed.get(old.entry_id)
        if new and new.amount == old.amount:
            del owed[old.entry_id]
            continue
        old.superseded = True
        old.save(update_fields=["superseded"])
        if new is None:
            body = f"The standings of {season} were revised, and no prize is owed any more."
            notify_team(old.entry, f"prize-lost:{old.pk}", f"{old.entry.bot}'s prize", body, now)
    for payout in owed.values():
        payout.save()
        tell_winner(payout, now)


def tell_winner(payout: Payout, now: datetime) -> None:
    entry = payout.entry
    body = f"{entry} is owed {payout.usdc:,f} USDC."
    if not entry.payout_addresses.exists():
        body += " Set a payout address on your dashboard, so that it can be paid."
    notify_team(entry, f"prize:{payout.pk}", f"{entry.bot} won a prize", body, now)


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

"""Divides a prize pool by the composite board, in whole millionths so that rounding loses none."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from ratings import standings
from ratings.appeals.models import Payout
from ratings.models import Board, Revision
from seasons.rules import micros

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
    season = revision.season
    board: list[tuple[int, Any]] = list(
        standings.ranked(revision, Board.COMPOSITE).values_list("entry_id", "rank")
    )
    amounts = shares(micros(season.prize_pool), season.prize_split, [rank for _, rank in board])
    season.payouts.all().delete()
    Payout.objects.bulk_create(
        Payout(season=season, entry_id=entry_id, rank=rank, amount=amount)
        for (entry_id, rank), amount in zip(board, amounts, strict=True)
        if amount
    )

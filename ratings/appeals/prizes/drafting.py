"""Who would be paid what, by a revision of the composite board."""

from typing import Any

from ratings import standings
from ratings.appeals.models import Payout
from ratings.appeals.prizes.split import shares
from ratings.models import Board, Revision
from seasons.rules import micros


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

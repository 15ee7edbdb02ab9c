"""The lists that a season's stored standings are shown in."""

from collections.abc import Mapping
from typing import NamedTuple

from ratings.models import Board, Standing

Status = Standing.Status

NAME = {"bot": "entry__bot__slug"}
RANK = {"rank": "position"}


class Listing(NamedTuple):
    name: str  # of its URL and its template
    title: str
    board: Board
    statuses: tuple[str, ...]
    sorts: Mapping[str, str]  # ?sort= to column
    default_sort: str = "rank"


COMPOSITE = Listing(
    "composite",
    "Composite",
    Board.COMPOSITE,
    (Status.RANKED,),
    RANK
    | NAME
    | {
        "score": "score",
        "return": "total_return",
        "sharpe": "plain_sharpe",
        "drawdown": "drawdown",
        "wins": "win_rate",
    },
)
UNRANKED = Listing(
    "unranked",
    "Unranked",
    Board.COMPOSITE,
    (Status.UNRANKED, Status.DISQUALIFIED),
    NAME | {"days": "progress", "score": "score", "return": "total_return"},
    "-days",
)
PNL = Listing(
    "pnl",
    "PnL",
    Board.PNL,
    (Status.RANKED,),
    RANK | NAME | {"pnl": "pnl", "value": "value", "progress": "progress"},
)
RATING = Listing(
    "rating",
    "Rating",
    Board.RATING,
    (Status.RANKED,),
    RANK | NAME | {"rating": "rating", "change": "change", "range": "rd", "matches": "progress"},
)
PROVISIONAL = Listing(
    "provisional",
    "Provisional",
    Board.RATING,
    (Status.PROVISIONAL, Status.DISQUALIFIED),
    NAME | {"matches": "progress", "rating": "rating"},
    "-matches",
)

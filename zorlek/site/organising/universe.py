"""Striking a market out of a season's universe before it is fixed."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction

from seasons.models import Season, Stage, StruckMarket
from submissions.conduct import require_maintainer
from zorlek.lib.errors import Refused
from zorlek.lib.reasons import require_reason


def is_open(season: Season) -> bool:
    """Whether the universe that counts has yet to be fixed."""
    chooses = season.chooses_universe and not season.series
    return chooses and not season.tapes.filter(stage=Stage.LIVE).exists()


@transaction.atomic
def strike(
    season: Season, market_id: str, question: str, reason: str, by: User, now: datetime
) -> None:
    _check(season, by)
    reason = require_reason(reason)
    _, created = season.struck_markets.get_or_create(
        market_id=market_id, defaults={"question": question, "reason": reason}
    )
    if not created:
        raise Refused(f"{market_id} is struck out already.")
    body = f"{question or market_id}\n\n{reason}"
    season.put_on_record("A market is struck out of the universe", body, now, by)


@transaction.atomic
def put_back(struck: StruckMarket, by: User, now: datetime) -> None:
    _check(struck.season, by)
    body = struck.question or struck.market_id
    struck.season.put_on_record("A market may be chosen again", body, now, by)
    struck.delete()


def _check(season: Season, by: User) -> None:
    season.lock_row()
    require_maintainer(by, season)
    if not is_open(season):
        raise Refused(f"The universe of {season} is fixed.")

"""The nightly batch: each day is one Glicko-2 period, rated once and in order."""

import numpy as np
from django.db.models import Max, Min

from ratings import glicko2, resets
from ratings.glicko2 import START, Field, Games
from ratings.models import RatingDay
from seasons.models import Season
from seasons.rules import DAY


def last_rated_day(season: Season) -> int | None:
    day: int | None = season.rating_days.aggregate(last=Max("day"))["last"]
    return day


def rate_through(season: Season, last_day: int) -> bool:
    """Rate every day up to `last_day` that is unrated or out of date. Says whether any was.

    The caller holds the season, in a transaction.
    """
    rated = last_rated_day(season)
    if rated is not None:
        last_day = max(last_day, rated)
    pending = season.matches.filter(pending=True, ts__lt=(last_day + 1) * DAY)
    earliest = pending.aggregate(ts=Min("ts"))["ts"]
    due = [] if earliest is None else [earliest // DAY]
    if rated is not None and rated < last_day:
        due.append(rated + 1)
    if not due:
        return False
    season.rating_days.filter(day__gte=min(due)).delete()
    _rate_days(season, range(min(due), last_day + 1))
    pending.update(pending=False)
    return True


def restart(season: Season, entries: set[int]) -> None:
    """Have the batch rate these entries' matches again, because their starting ratings changed."""
    if entries:
        counted = season.matches.filter(score__isnull=False)
        (counted.filter(entry__in=entries) | counted.filter(opponent__in=entries)).update(
            pending=True
        )


def _rate_days(season: Season, days: range) -> None:
    entries = np.array(season.entries.order_by("pk").values_list("pk", flat=True), dtype=np.intp)
    before = {row.entry_id: row.glicko for row in season.rating_days.filter(day=days.start - 1)}
    known = resets.starting_ratings(season) | before
    field = Field.of(known.get(entry, START) for entry in entries.tolist())
    entered = np.isin(entries, list(before))
    for day in days:
        # A fixed order makes the float sums, and so the ratings, repeat exactly.
        todays = season.matches.filter(
            score__isnull=False, ts__gte=day * DAY, ts__lt=(day + 1) * DAY
        ).order_by("entry_id", "opponent_id", "score")
        a, b, score = Games.of(todays.values_list("entry_id", "opponent_id", "score"))
        games = Games(np.searchsorted(entries, a), np.searchsorted(entries, b), score)
        played = np.bincount(np.concatenate([games.a, games.b]), minlength=len(entries))
        entered |= played > 0
        yesterday, field = field, glicko2.rate_day(field, games, entered)
        RatingDay.objects.bulk_create(
            RatingDay(
                season_id=season.pk,
                entry_id=int(entries[index]),
                day=day,
                change=rating.rating - float(yesterday.rating[index]),
                matches=int(played[index]),
                **rating._asdict(),
            )
            for index, rating in enumerate(field.players())
            if entered[index]
        )

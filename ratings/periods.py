"""Daily Glicko-2 rating periods, and the ratings that carry over between seasons."""

import numpy as np
from django.db.models import Max, Min

from ratings.models import Board, CarriedRating, RatingDay, Revision, Standing
from ratings.scoring import glicko2
from ratings.scoring.glicko2 import START, Field, Games, Rating, soft_reset
from seasons.models import Season
from seasons.rules import DAY


def last_rated_day(season: Season) -> int | None:
    day: int | None = season.rating_days.aggregate(last=Max("day"))["last"]
    return day


def rate_through(season: Season, last_day: int) -> bool:
    """Rate every day up to `last_day` that is unrated or out of date. Returns whether any was.

    The caller must hold the season's lock, in a transaction.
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
    """Mark these entries' matches to be rated again, because their starting ratings changed."""
    if entries:
        counted = season.matches.filter(score__isnull=False)
        (counted.filter(entry__in=entries) | counted.filter(opponent__in=entries)).update(
            pending=True
        )


def _rate_days(season: Season, days: range) -> None:
    entries = np.array(season.entries.order_by("pk").values_list("pk", flat=True), dtype=np.intp)
    before = {row.entry_id: row.glicko for row in season.rating_days.filter(day=days.start - 1)}
    known = starting_ratings(season) | before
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


def starting_ratings(season: Season) -> dict[int, Rating]:
    """Carried-over ratings by entry id. An entry without one starts as a newcomer."""
    rows = CarriedRating.objects.filter(entry__season=season)
    return {row.entry_id: row.glicko for row in rows}


def carry_over(season: Season) -> set[int]:
    """Start each entry from its bot's last season, and return the entries whose start changed.

    That season may still be under appeal, so this follows its latest revision. A simulated season
    never leads into a real one.
    """
    entries = dict(season.entries.values_list("bot_id", "pk"))
    earlier = Revision.objects.current().filter(
        season__format=season.format,
        season__simulated=season.simulated,
        season__cancelled_at=None,
        season__closes__lte=season.live_starts,
        season__window_opens__lt=season.window_opens,
    )
    finals = Standing.objects.filter(
        revision__in=earlier, board=Board.RATING, entry__bot__entries__season=season
    ).order_by("revision__season__closes", "revision__season")
    columns = ("entry__bot", "revision__season", "rating", "rd", "volatility")
    last = {
        entries[bot]: (source, soft_reset(Rating(*rating)))
        for bot, source, *rating in finals.values_list(*columns)
        if bot in entries
    }
    stored = starting_ratings(season)
    changed = [
        CarriedRating(entry_id=entry, source_id=source, **start._asdict())
        for entry, (source, start) in last.items()
        if stored.get(entry) != start
    ]
    CarriedRating.objects.bulk_create(
        changed,
        update_conflicts=True,
        unique_fields=["entry"],
        update_fields=["source", *Rating._fields],
    )
    return {row.entry_id for row in changed}

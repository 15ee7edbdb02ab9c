"""The soft reset, by which a bot's rating follows it into its next season."""

from ratings.glicko2 import Rating, soft_reset
from ratings.models import Board, CarriedRating, Revision, Standing
from seasons.models import Season


def starting_ratings(season: Season) -> dict[int, Rating]:
    """By entry. One that is missing starts as a newcomer."""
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

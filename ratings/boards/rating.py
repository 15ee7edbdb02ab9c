"""The Rating board, from the last rated day."""

from collections import defaultdict

from ratings import periods
from ratings.boards.ranking import SPARKLINE_POINTS, Entrant, Order, rank
from ratings.models import Board, Standing, Title
from ratings.scoring.divisions import division_of
from ratings.scoring.glicko2 import START
from seasons.models import Season


def build(season: Season, entrants: list[Entrant], day: int | None) -> list[Standing]:
    rules = season.rules
    starts = periods.starting_ratings(season)
    days = season.rating_days.filter(day=day) if day is not None else ()
    latest = {row.entry_id: row for row in days}
    trends = _trends(season, day) if day is not None else {}

    def row(bot: Entrant) -> tuple[Order, Standing]:
        last = latest.get(bot.entry)
        current = last.glicko if last else starts.get(bot.entry, START)
        standing = bot.standing(
            Board.RATING,
            season,
            rules,
            **current._asdict(),
            change=last.change if last else None,
            division=division_of(current.rating).slug,
            wins=bot.record.wins,
            draws=bot.record.draws,
            losses=bot.record.losses,
            spark=trends.get(bot.entry, []),
            detail={
                "opponents": bot.record.opponents,
                "rivalries": bot.record.rivalries,
                "most_beaten": bot.record.most_beaten,
            },
        )
        # A starting rating is no result, so a rank waits for the bot's first rated day.
        is_unrated = not last and (bot.record.matches or not latest)
        if is_unrated and standing.status == Standing.Status.RANKED:
            standing.status = Standing.Status.PROVISIONAL
        return (-round(current.rating, 9),), standing

    board = rank(map(row, entrants))
    for standing in board:
        # Nobody gets the title before the first day has been rated.
        if standing.rank == 1 and latest:
            standing.title = Title.ARCHON
    return board


def _trends(season: Season, day: int) -> dict[int, list[int]]:
    recent = season.rating_days.filter(day__gt=day - SPARKLINE_POINTS + 1)
    trends = defaultdict(list)
    for entry, rating, change in recent.values_list("entry", "rating", "change"):
        if entry not in trends:
            trends[entry].append(round(rating - change))
        trends[entry].append(round(rating))
    return trends

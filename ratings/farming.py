"""One feeder account can lift a rating by hundreds of points, so a person looks at the pattern."""

from datetime import datetime

from ratings.boards.contenders import Contender
from ratings.models import Board, Standing
from seasons.models import Season
from submissions.conduct import raise_flag
from submissions.models import Flag


def flag_farmers(
    season: Season, field: list[Contender], standings: list[Standing], now: datetime
) -> None:
    """Flag each ranked bot that has most of its wins from one opponent, once for each opponent."""
    ranked = {row.entry_id for row in standings if row.board == Board.RATING and row.rank}
    flags = Flag.objects.filter(entry__season=season, kind=Flag.Kind.FARMING)
    raised = set(flags.values_list("entry", "other"))
    for bot in field:
        feeder = bot.record.most_beaten
        if bot.entry not in ranked or not feeder or 2 * feeder.wins <= bot.record.wins:
            continue
        if (bot.entry, feeder.opponent) in raised:
            continue
        pair = season.entries.select_related("bot").in_bulk([bot.entry, feeder.opponent])
        entry, other = pair[bot.entry], pair[feeder.opponent]
        summary = f"{entry.bot} has {feeder.wins} of its {bot.record.wins} wins from {other.bot}."
        evidence = {
            "wins": bot.record.wins,
            "matches_played": bot.record.matches,
            "wins_from_opponent": feeder.wins,
            "matches_with_opponent": feeder.matches,
            "opponents": bot.record.opponents,
        }
        raise_flag(
            entry, Flag.Kind.FARMING, str(other.pk), summary, now, other=other, evidence=evidence
        )

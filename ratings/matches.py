"""Turn trades between bots into matches, void them, and flag rating farming."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice, repeat

from django.db import connection, transaction
from django.db.models import Q, QuerySet

from arena.models import Trade
from ratings.boards.ranking import Entrant
from ratings.boards.records import add_to_totals
from ratings.models import Board, Match, Standing
from ratings.scoring import edge
from ratings.scoring.pair_cap import PairCap
from seasons.models import Season, Stage
from submissions.conduct import raise_flag
from submissions.models import Flag
from zorlek.lib.errors import Refused

BATCH = 10_000
# Plain SQL, because building model instances for `bulk_create` is several times slower.
_INSERT = (
    "INSERT INTO ratings_match (trade_id, season_id, ts, entry_id, opponent_id, edge, score,"
    " pending) VALUES (%s, %s, %s, %s, %s, %s, %s, %s)"
)


def judge_trades(season: Season) -> None:
    """Bring the season's matches up to date with its trades, reading only the new ones.

    The caller must hold the season's lock, in a transaction.
    """
    unread = season.trades.filter(kind="peer", tallied=False, counterparty__isnull=False)
    fresh = unread.filter(Q(run=None) | Q(run__counts=True), match=None)
    columns = ("pk", "ts", "entry_id", "counterparty_id", "gave_value", "got_value")
    # Sorted here, since ORDER BY would have the database walk the whole season's index.
    trades = sorted(fresh.values_list(*columns), key=lambda trade: (trade[1], trade[0]))
    cap = PairCap(season.rules.max_pair_matches, _played(season) if trades else ())
    matches = (_judge(season, cap, *trade) for trade in trades)
    with connection.cursor() as cursor:
        while batch := list(islice(matches, BATCH)):
            cursor.executemany(_INSERT, batch)
    add_to_totals(season, Match.objects.filter(trade__in=unread))
    never_count = Q(run__counts=False) & ~Q(run__tape__stage=Stage.LIVE)
    unread.filter(Q(match__isnull=False) | never_count).update(tallied=True)
    add_to_totals(season, newly_voided(season), -1)
    newly_voided(season).update(score=None, pending=True)


def _played(season: Season) -> Iterator[tuple[int, int]]:
    """The two entries of each match that took a place under the cap, voided ones included."""
    for pair in season.head_to_heads.all():
        yield from repeat((pair.entry_id, pair.opponent_id), pair.wins + pair.draws + pair.losses)
    voided = Match.objects.filter(trade__in=_voided_trades(season), score=None, edge__isnull=False)
    yield from voided.values_list("entry", "opponent")


def _voided_trades(season: Season) -> QuerySet[Trade]:
    return season.trades.filter(kind="peer", voided_at__isnull=False)


def forget(season: Season) -> None:
    """Drop the matches and all that was counted from them, before the season is run again."""
    season.matches.all().delete()
    season.head_to_heads.all().delete()
    season.rating_days.all().delete()
    season.trades.filter(tallied=True).update(tallied=False)


def newly_voided(season: Season) -> QuerySet[Match]:
    """Matches that still count although their trades are void."""
    return Match.objects.filter(trade__in=_voided_trades(season), score__isnull=False)


@transaction.atomic
def void(trades: QuerySet[Trade], reason: str, now: datetime) -> int:
    """Take peer trades out of the ratings and match counts; the money stays where it went.

    The next job re-rates from the earliest one's day. Locked standings need a new revision.
    """
    if not reason.strip():
        raise Refused("Voiding a match is public and needs a written reason.")
    not_void = Trade.objects.filter(pk__in=trades.values("pk"), kind="peer", voided_at=None)
    return not_void.update(voided_at=now, void_reason=reason.strip())


def _judge(
    season: Season,
    cap: PairCap,
    trade: int,
    ts: int,
    entry: int,
    opponent: int,
    gave: str,
    got: str,
) -> tuple[float | None, ...]:
    result = edge.judge(gave, got)
    score = result.score if result and cap.admits(entry, opponent) else None
    outcome = (float(result.edge) if result else None, score, score is not None)
    return (trade, season.pk, ts, entry, opponent, *outcome)


def flag_farmers(
    season: Season, entrants: list[Entrant], standings: list[Standing], now: datetime
) -> None:
    """Flag each ranked bot that has most of its wins from one opponent, once per opponent.

    One account that loses on purpose can lift a rating by hundreds of points.
    """
    ranked = {row.entry_id for row in standings if row.board == Board.RATING and row.rank}
    flags = Flag.objects.filter(entry__season=season, kind=Flag.Kind.FARMING)
    raised = set(flags.values_list("entry", "other"))
    for bot in entrants:
        beaten = bot.record.most_beaten
        if bot.entry not in ranked or not beaten or 2 * beaten.wins <= bot.record.wins:
            continue
        if (bot.entry, beaten.opponent) in raised:
            continue
        pair = season.entries.select_related("bot").in_bulk([bot.entry, beaten.opponent])
        entry, other = pair[bot.entry], pair[beaten.opponent]
        summary = f"{entry.bot} has {beaten.wins} of its {bot.record.wins} wins from {other.bot}."
        evidence = {
            "wins": bot.record.wins,
            "matches_played": bot.record.matches,
            "wins_from_opponent": beaten.wins,
            "matches_with_opponent": beaten.matches,
            "opponents": bot.record.opponents,
        }
        raise_flag(
            entry, Flag.Kind.FARMING, str(other.pk), summary, now, other=other, evidence=evidence
        )

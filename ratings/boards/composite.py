"""The Composite board, from each counting run's stored closes."""

from dataclasses import asdict

from ratings.boards.ranking import Entrant, Order, downsample, rank
from ratings.models import Board, Standing
from ratings.scoring import bootstrap, composite
from ratings.scoring.luck import luck_of
from seasons.models import Season
from seasons.rules import micros


def build(season: Season, entrants: list[Entrant]) -> list[Standing]:
    rules = season.rules
    cash = micros(rules.starting_cash)
    closes: dict[int, list[int]] = {
        bot.entry: bot.run.closes if bot.run else [] for bot in entrants
    }
    tries = max(1, sum(not bot.is_baseline for bot in entrants))

    def row(bot: Entrant) -> tuple[Order, Standing]:
        score = composite.score(cash, closes[bot.entry])
        return score.order, bot.standing(
            Board.COMPOSITE,
            season,
            rules,
            score=None if bot.disqualified_for else score.total,
            total_return=score.total_return,
            plain_sharpe=score.plain_sharpe,
            drawdown=score.drawdown,
            win_rate=score.win_rate,
            spark=downsample([cash, *closes[bot.entry]]),
            detail=asdict(score),
            **_luck_fields(bot, tries),
        )

    board = rank(map(row, entrants))
    ranked = [standing for standing in board if standing.rank]
    returns = [_returns(cash, closes[standing.entry_id]) for standing in ranked]
    for standing, ranks in zip(ranked, bootstrap.rank_ranges(returns) or [], strict=False):
        standing.luck_best, standing.luck_worst = ranks
    return board


def _luck_fields(bot: Entrant, tries: int) -> dict[str, object]:
    luck = luck_of(bot.run, tries) if bot.run else None
    names = ("t", "events", "tries", "chance", "verdict")
    return {f"luck_{name}": getattr(luck, name) for name in names} if luck else {}


def _returns(cash: int, closes: list[int]) -> list[float]:
    """Daily returns, padded after a total loss so that every bot has the same number of days."""
    returns = composite.daily_returns(cash, closes)
    return returns + [-1.0] * (len(closes) - len(returns))

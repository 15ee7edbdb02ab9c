"""Two bots, or two runs of any versions, side by side."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from arena.access import runs_of, season_for
from arena.models import Run
from arena.tape_store.chunks import StoredTape
from ratings import standings
from ratings.models import Board, Standing
from ratings.scoring.composite import Score, score
from seasons.models import Stage
from seasons.rules import micros
from submissions.entries import entry_of
from submissions.models import Entry
from zorlek.lib.text import printable
from zorlek.reports.charts import RunCharts, money_line
from zorlek.site.runs.chart_cache import chart_data_of

MARKETS_SHOWN = 12


@dataclass
class Side:
    entry: Entry
    run: Run | None  # a chain bot has none
    label: str
    now: datetime
    is_behind: bool = False  # its chart has yet to reach its run's end

    @cached_property
    def rows(self) -> dict[str, Standing]:
        """Its standings, by board. An earlier version has none."""
        return standings.of_entry(self.entry) if self.run is None or self.run.counts else {}

    @cached_property
    def score(self) -> Score | None:
        run = self.run
        if not run or not run.closes or run.is_disqualified:
            return None
        return score(self._cash, run.closes)

    @property
    def pnl(self) -> int | None:
        if self.run and self.run.reached_ts is not None:
            return self.run.equity - self._cash
        return self.rows[Board.PNL].pnl if self.rows else None

    @cached_property
    def charts(self) -> RunCharts | None:
        if self.run is None or self.run.reached_ts is None:
            return None
        tape = StoredTape(self.run.tape)
        data = chart_data_of(self.run, tape, None, self.now)
        self.is_behind = data.through_ts < self.run.reached_ts
        return RunCharts(data, self._cash, tape.markets)

    def line(self) -> dict[str, Any]:
        """Its equity or, on chain, its PnL."""
        if self.charts:
            equity = self.charts.account()["equity"]
            return {"label": self.label, "x": equity["x"], "values": equity["series"][0]["values"]}
        history = self.rows[Board.PNL].detail["history"] if self.rows else []
        return money_line(self.label, dict(history))

    @property
    def _cash(self) -> int:
        return micros(self.entry.season.rules.starting_cash)


@require_safe
def compare(request: HttpRequest, slug: str) -> HttpResponse:
    season, now = season_for(request.user, slug), timezone.now()
    entries = season.entries.public().select_related("bot").order_by("bot__slug")
    runs = runs_of(season, now)
    chosen = [printable(name) for name in request.GET.getlist("bot")[:2]]
    if numbers := request.GET.getlist("run")[:2]:
        own = entry_of(season, request.user)
        sides = _of_runs(runs, numbers, own, now)
        theirs = runs.filter(entry__in=[side.entry for side in sides]).order_by("entry", "-pk")
        choices: list[tuple[object, str]] = [(run.pk, run_label(run, own)) for run in theirs]
        selected: list[object] = [side.run and side.run.pk for side in sides]
    else:
        sides = _of_bots(entries, runs, chosen, now)
        choices = list(entries.values_list("bot__slug", "bot__name"))
        selected = [side.entry.bot.slug for side in sides]
    context: dict[str, Any] = {
        "season": season,
        "kind": "run" if numbers else "bot",
        "choices": choices,
        "chosen": [*selected, "", ""][:2],
    }
    if sides and not numbers and season.hides_tape(now):
        context["hidden"] = True
    elif len(set(selected)) == 2:
        context |= comparison(sides)
    return render(request, "runs/compare.html", context)


def comparison(sides: list[Side]) -> dict[str, Any]:
    """The context of runs/sides.html."""
    lines = [side.line() for side in sides]
    return {
        "sides": sides,
        "chart": {"series": lines, "format": "money", "height": 300},
        "markets": _by_market(sides),
        "is_behind": any(side.is_behind for side in sides),
    }


def run_label(run: Run, own: Entry | None) -> str:
    # A version's note is its team's own.
    note = f" ({run.version.note:.30})" if run.entry == own and run.version.note else ""
    stage = "" if run.tape.stage == Stage.LIVE else f", {run.tape.get_stage_display().lower()}"
    return f"{run.entry.bot} {str(run.version)[:7]}{note}{stage}"


def _of_bots(
    entries: QuerySet[Entry], runs: QuerySet[Run], slugs: list[str], now: datetime
) -> list[Side]:
    found = [get_object_or_404(entries, bot__slug=slug) for slug in slugs if slug]
    return [Side(e, runs.filter(entry=e, counts=True).first(), e.bot.name, now) for e in found]


def _of_runs(
    runs: QuerySet[Run], numbers: list[str], own: Entry | None, now: datetime
) -> list[Side]:
    def side(number: str) -> Side:
        is_id = number.isascii() and number.isdigit() and len(number) < 18
        run = get_object_or_404(runs, pk=number if is_id else 0)
        return Side(run.entry, run, run_label(run, own), now)

    return [side(number) for number in numbers]


def _by_market(sides: list[Side]) -> list[tuple[str, str, list[int | None]]]:
    """Each side's PnL in the markets where they differ most."""
    traded = [
        {each.market_id: each for each in side.charts.markets} if side.charts else {}
        for side in sides
    ]
    rows = [
        (each.info.question, name, [own[name].pnl if name in own else None for own in traded])
        for name, each in (traded[0] | traded[1]).items()
    ]
    return sorted(rows, key=lambda row: -abs((row[2][0] or 0) - (row[2][1] or 0)))[:MARKETS_SHOWN]

from datetime import datetime
from typing import Annotated

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from ninja import Field, Router, Schema
from ninja.errors import HttpError
from ninja.pagination import paginate

from arena.models import Run, Trade
from arena.tape_store.access import is_public, results_are_public
from seasons.models import Stage
from submissions.entries import is_member
from zorlek.site.api.auth import caller, token_auth
from zorlek.site.api.paging import Pages
from zorlek.site.api.params import Id, Slug, found, listed, season_named

router = Router(tags=["Runs"])


class RunOut(Schema):
    id: int
    season: str = Field(alias="entry.season.slug")
    bot: str = Field(alias="entry.bot.slug")
    version: str = Field(alias="version.sha256")
    stage: str = Field(
        alias="tape.phase", description="live, shakedown, feedback, or replaced-1 and so on."
    )
    counts: bool = Field(description="It is the bot's result on the boards.")
    status: Annotated[Run.Status, listed(Run.Status)]
    reason: str = Field(description="Why it is disqualified, if it is.")
    problems: list[str]
    created_at: datetime
    reached_ts: int | None
    tick_interval: int | None
    calls: int
    lost: int
    fills: int
    rejections: dict[str, int]
    cash: int = Field(description="In millionths, as are the other amounts.")
    equity: int
    unpaid: int | None = Field(description="The equity in markets that ended and have not paid.")
    unscored: int = Field(description="The equity gained at the desk, which does not score.")
    fees: int
    closes: list[int]
    trading_days: int
    journal_hash: str

    @staticmethod
    def resolve_problems(run: Run) -> list[str]:
        """They quote the bot, which could say what it saw on a hidden tape."""
        return list(run.problems) if is_public(run.tape, timezone.now()) else []


class FillOut(Schema):
    ts: int
    market_id: str
    side: str
    outcome: str
    size: int
    price: int = Field(description="In millionths, as is the fee.")
    fee: int
    role: str


class LogOut(Schema):
    log: str


def _runs() -> QuerySet[Run]:
    runs = Run.objects.select_related("entry__season", "entry__bot", "version", "tape__season")
    return runs.defer("log", "version__log", "tape__day_hashes").order_by("-pk")


def _run(run_id: int) -> Run:
    return found(_runs().filter(pk=run_id), f"run {run_id}")


@router.get("/seasons/{slug}/runs", response=list[RunOut])
@paginate(Pages)
def list_runs(request: HttpRequest, slug: Slug, bot: Slug | None = None) -> QuerySet[Run]:
    """A season's runs, or one bot's, the newest first."""
    season = season_named(slug)
    runs = _runs().filter(entry__season=season)
    if season.hides_results(timezone.now()):
        runs = runs.filter(tape__phase=Stage.FEEDBACK)
    return runs.filter(entry__bot__slug=bot) if bot else runs


@router.get("/runs/{run_id}", response=RunOut)
def get_run(request: HttpRequest, run_id: Id) -> Run:
    """One run, as far as it has got."""
    run = _run(run_id)
    if not results_are_public(run.tape, timezone.now()):
        raise HttpError(403, "Results on the hidden tape wait for the close.")
    return run


@router.get("/runs/{run_id}/fills", response=list[FillOut])
@paginate(Pages)
def list_fills(request: HttpRequest, run_id: Id) -> QuerySet[Trade]:
    """A run's latest 1,000 fills against the book, the newest first.

    The run's page has all of them as CSV. They are hidden for as long as the tape is.
    """
    run = _run(run_id)
    if not is_public(run.tape, timezone.now()):
        raise HttpError(
            403, "Fills would show the hidden tape's prices, so they wait for the close."
        )
    return run.trades.filter(kind=Trade.Kind.BOOK).order_by("-ts", "-pk")


@router.get("/runs/{run_id}/log", response=LogOut, auth=token_auth)
def get_log(request: HttpRequest, run_id: Id) -> Run:
    """What your own bot printed, with its tracebacks."""
    run = _run(run_id)
    if not is_member(run.entry, caller(request)):
        raise HttpError(403, "A bot's log is private to its team.")
    if not is_public(run.tape, timezone.now()):
        raise HttpError(403, "A log could show the hidden tape, so it waits for the close.")
    return run

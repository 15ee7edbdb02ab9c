from datetime import datetime
from typing import Annotated

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from ninja import Field, Router, Schema
from ninja.errors import HttpError
from ninja.pagination import paginate

from arena.access import run_for, runs_of, season_for
from arena.models import Run, Trade
from ratings.appeals.hiding import masked
from ratings.scoring.luck import Luck, luck_of
from submissions.entries import is_member
from zorlek.site.api.auth import caller, token_auth, viewer
from zorlek.site.api.paging import Pages
from zorlek.site.api.params import Id, Slug, inline_enum

router = Router(tags=["Runs"])


class LuckOut(Schema):
    t: float
    chance: float = Field(description="That a bot with no edge would do as well.")
    events: int = Field(description="How many the bot traded.")
    verdict: str
    sentence: str


class RunOut(Schema):
    id: int
    season: str = Field(alias="entry.season.slug")
    bot: str = Field(alias="entry.bot.slug")
    version: str = Field(alias="version.sha256")
    stage: str = Field(
        alias="tape.stage", description="live, shakedown, feedback, or replaced-1 and so on."
    )
    counts: bool = Field(description="It is the bot's result on the boards.")
    status: Annotated[Run.Status, inline_enum(Run.Status)]
    reason: str = Field(description="Why it is disqualified, if it is.")
    ruled_out: str | None = Field(
        description="Why its bot is disqualified, if it is, though the run may have finished."
    )
    problems: list[str]
    created_at: datetime
    reached_ts: int | None
    out_of_time_ts: int | None = Field(description="When it had used max_run_minutes, if it did.")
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
    luck: LuckOut | None = Field(description="Null if it is disqualified, or was not kept.")

    @staticmethod
    def resolve_luck(run: Run) -> Luck | None:
        return luck_of(run)

    @staticmethod
    def resolve_problems(run: Run) -> list[str]:
        is_ruling = run.stopped_by_id is not None
        return [masked(text, run.entry.season_id) if is_ruling else text for text in run.problems]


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


@router.get("/seasons/{slug}/runs", response=list[RunOut])
@paginate(Pages)
def list_runs(request: HttpRequest, slug: Slug, bot: Slug | None = None) -> QuerySet[Run]:
    """A season's runs, or one bot's, the newest first. Hidden runs appear at the close."""
    runs = runs_of(season_for(viewer(request), slug), timezone.now())
    runs = runs.defer("tape__day_hashes").order_by("-pk")
    return runs.filter(entry__bot__slug=bot) if bot else runs


@router.get("/runs/{run_id}", response=RunOut)
def get_run(request: HttpRequest, run_id: Id) -> Run:
    """One run, as far as it has got."""
    return run_for(viewer(request), run_id)


@router.get("/runs/{run_id}/fills", response=list[FillOut])
@paginate(Pages)
def list_fills(request: HttpRequest, run_id: Id) -> QuerySet[Trade]:
    """A run's latest 1,000 fills against the book, the newest first.

    The run's page has all of them as CSV.
    """
    run = run_for(viewer(request), run_id)
    return run.trades.filter(kind=Trade.Kind.BOOK).order_by("-ts", "-pk")


@router.get("/runs/{run_id}/log", response=LogOut, auth=token_auth)
def get_log(request: HttpRequest, run_id: Id) -> Run:
    """What your own bot printed, with its tracebacks."""
    run = run_for(viewer(request), run_id)
    if not is_member(run.entry, caller(request)):
        raise HttpError(403, "A bot's log is private to its team.")
    return run

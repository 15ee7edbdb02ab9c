from typing import Any, TypeVar

from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from arena.access import is_public, season_by_link
from arena.models import Tape
from seasons.models import Market
from zorlek.site.api.paging import Pages
from zorlek.site.api.params import Slug

router = Router(tags=["Tapes"])

T = TypeVar("T")


class MarketOut(Schema):
    market_id: str
    question: str
    outcomes: list[str]
    end_ts: int | None
    event: str | None
    exclusive: bool | None
    tick_size: float | None
    series: str | None
    fee_rate: float | None


class TapeOut(Schema):
    """A hidden tape shows only its hash until its season closes."""

    season: str = Field(alias="season.slug")
    stage: str = Field(description="live, shakedown, feedback, or replaced-1 and so on.")
    simulated: bool
    source: str = Field(description="Where its prices came from, and their credit.")
    filled_in: list[str] = Field(description="What the source lacked and was assumed.")
    hidden: bool
    sha256: str = Field(description="Of its content. Empty until it is complete.")
    first_ts: int | None
    last_ts: int | None
    sealed_ts: int | None = Field(description="How far it has been recorded.")
    day_hashes: dict[str, str]
    markets: list[MarketOut]
    download: str | None = Field(description="The Parquet file, once it is complete and public.")

    @staticmethod
    def resolve_hidden(tape: Tape) -> bool:
        return not is_public(tape, timezone.now())

    @staticmethod
    def resolve_source(tape: Tape) -> str:
        return _unless_hidden(tape, tape.source, "")

    @staticmethod
    def resolve_first_ts(tape: Tape) -> int | None:
        return _unless_hidden(tape, tape.first_ts, None)

    @staticmethod
    def resolve_last_ts(tape: Tape) -> int | None:
        return _unless_hidden(tape, tape.last_ts, None)

    @staticmethod
    def resolve_sealed_ts(tape: Tape) -> int | None:
        return _unless_hidden(tape, tape.sealed_ts, None)

    @staticmethod
    def resolve_day_hashes(tape: Tape) -> dict[str, str]:
        return _unless_hidden(tape, tape.day_hashes, {})

    @staticmethod
    def resolve_markets(tape: Tape) -> list[Market]:
        markets = [market for market in tape.season.markets.all() if market.stage == tape.stage]
        return _unless_hidden(tape, markets, [])

    @staticmethod
    def resolve_download(tape: Tape, context: dict[str, Any]) -> str | None:
        if not (tape.file and is_public(tape, timezone.now())):
            return None
        request: HttpRequest = context["request"]
        return request.build_absolute_uri(tape.download_url)


def _unless_hidden(tape: Tape, shown: T, withheld: T) -> T:
    # Even its dates would tell a builder which past markets to look up.
    return shown if is_public(tape, timezone.now()) else withheld


@router.get("/tapes", response=list[TapeOut])
@paginate(Pages)
def list_tapes(request: HttpRequest, season: Slug | None = None) -> QuerySet[Tape]:
    """Every listed season's tapes, or one season's, with their markets."""
    tapes = Tape.objects.select_related("season").prefetch_related("season__markets")
    chosen = Q(season=season_by_link(season)) if season else Q(season__unlisted=False)
    return tapes.filter(chosen).order_by("-pk")

from typing import Any, Self

from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from ninja import Field, Router, Schema
from ninja.pagination import paginate
from pydantic import model_validator

from arena.access import is_public, season_by_link
from arena.models import Tape
from seasons.models import Market
from zorlek.site.api.paging import Pages
from zorlek.site.api.params import Slug

router = Router(tags=["Tapes"])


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
    def resolve_markets(tape: Tape) -> list[Market]:
        return [market for market in tape.season.markets.all() if market.stage == tape.stage]

    @staticmethod
    def resolve_download(tape: Tape, context: dict[str, Any]) -> str | None:
        request: HttpRequest = context["request"]
        return request.build_absolute_uri(tape.download_url) if tape.file else None

    @model_validator(mode="after")
    def withhold_if_hidden(self) -> Self:
        # Even its dates would tell a builder which past markets to look up.
        if self.hidden:
            self.first_ts = self.last_ts = self.sealed_ts = self.download = None
            self.source, self.day_hashes, self.markets = "", {}, []
        return self


@router.get("/tapes", response=list[TapeOut])
@paginate(Pages)
def list_tapes(request: HttpRequest, season: Slug | None = None) -> QuerySet[Tape]:
    """Every listed season's tapes, or one season's, with their markets."""
    tapes = Tape.objects.select_related("season").prefetch_related("season__markets")
    chosen = Q(season=season_by_link(season)) if season else Q(season__unlisted=False)
    return tapes.filter(chosen).order_by("-pk")

from datetime import datetime
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from arena.access import season_by_link, season_for, seasons_for
from ratings.models import Board
from ratings.standings import boards_of
from seasons.feeds import Feed
from seasons.formats import Format
from seasons.models import Phase, Season
from seasons.rules import micros
from submissions import uploads
from submissions.entries import TEAM, enter, may_enter
from submissions.models import Disqualification, Entry
from zorlek.site.api.auth import caller, token_auth, viewer
from zorlek.site.api.paging import Pages
from zorlek.site.api.params import Slug

router = Router(tags=["Seasons"])


class SeasonOut(Schema):
    slug: str
    name: str
    description: str
    format: Format
    feed: Feed
    forward: bool = Field(description="Its tape is fetched day by day, after the window closes.")
    series: list[str] = Field(description="The slugs of the series that a rolling season follows.")
    unlisted: bool
    adults_only: bool = Field(description="Entrants must state that they are 18 or over.")
    cancelled: bool
    phase: Phase
    takes_entries: bool
    unit: str = Field(description="What its amounts are millionths of.")
    simulated: bool = Field(description="Its data is made up.")
    boards: list[Board]
    window_opens: datetime
    window_closes: datetime
    live_starts: datetime
    closes: datetime
    appeals_close: datetime
    rules: dict[str, bool | int | float | str] = Field(alias="rules.to_json")
    seed_hash: str = Field(description="SHA-256 of the seed written in decimal.")
    seed: str | None = Field(description="Null until it is revealed. Text, as it has 63 bits.")
    prize_pool: int = Field(description="In millionths of USDC.")
    sponsor: str
    discord_url: str

    @staticmethod
    def resolve_series(season: Season) -> list[str]:
        return [each["slug"] for each in season.series]

    @staticmethod
    def resolve_cancelled(season: Season) -> bool:
        return season.cancelled_at is not None

    @staticmethod
    def resolve_phase(season: Season) -> Phase:
        return season.phase(timezone.now())

    @staticmethod
    def resolve_takes_entries(season: Season, context: dict[str, Any]) -> bool:
        return may_enter(season, viewer(context["request"]), timezone.now())

    @staticmethod
    def resolve_boards(season: Season) -> list[Board]:
        return boards_of(season)

    @staticmethod
    def resolve_seed(season: Season) -> str | None:
        return str(season.seed) if season.seed_is_public(timezone.now()) else None

    @staticmethod
    def resolve_prize_pool(season: Season) -> int:
        return micros(season.prize_pool)


class EntryOut(Schema):
    season: str = Field(alias="season.slug")
    bot: str = Field(alias="bot.slug")
    name: str = Field(alias="bot.name")
    team: list[str]
    active_version: str | None = Field(None, alias="active_version.sha256")
    address: str = Field(description="Its Algorand address, in a chain season.")
    disqualified: bool
    created_at: datetime

    @staticmethod
    def resolve_team(entry: Entry) -> list[str]:
        return [member.user.username for member in entry.members.all()]


class OwnEntry(EntryOut):
    takes_uploads: bool

    @staticmethod
    def resolve_takes_uploads(entry: Entry) -> bool:
        return uploads.takes_uploads(entry, timezone.now())


class EntryIn(Schema):
    name: str = Field(max_length=200, description="A new name, or that of a bot that you own.")
    adult: bool = Field(description="You are 18 or over.")
    own_work: bool = Field(
        description="It is your own work, not a thin wrapper on a signal service, "
        "and you accept any terms and privacy notice of the site."
    )

    def attests(self, season: Season) -> bool:
        """Whether the builder has made every statement that the season asks for."""
        return self.own_work and (self.adult or not season.adults_only)


def entries_with_teams() -> QuerySet[Entry]:
    """With all that `EntryOut` reads, in a fixed number of queries."""
    out = Disqualification.objects.in_force().filter(entry=OuterRef("pk"))
    found = Entry.objects.select_related("season", "bot", "active_version").order_by("pk")
    found = found.defer("active_version__log").prefetch_related(TEAM)
    return found.annotate(disqualified=Exists(out))


@router.get("/seasons", response=list[SeasonOut])
@paginate(Pages)
def list_seasons(request: HttpRequest, format: Format | None = None) -> QuerySet[Season]:
    """Every listed season, the newest first."""
    listed = seasons_for(AnonymousUser())
    return listed.filter(format=format) if format else listed


@router.get("/seasons/{slug}", response=SeasonOut)
def get_season(request: HttpRequest, slug: Slug) -> Season:
    """One season's calendar and rules."""
    return season_by_link(slug)


@router.get("/seasons/{slug}/entries", response=list[EntryOut])
@paginate(Pages)
def list_entries(request: HttpRequest, slug: Slug) -> QuerySet[Entry]:
    """The bots in a season, in the order that they entered."""
    return entries_with_teams().filter(pk__in=season_for(viewer(request), slug).entries.public())


@router.post("/seasons/{slug}/entries", response={201: OwnEntry}, auth=token_auth)
def enter_season(request: HttpRequest, slug: Slug, entry: EntryIn) -> Status[Entry]:
    """Enter a tournament or an arena. Both statements must be true, unless it waives the age."""
    season = season_by_link(slug)
    made = enter(
        season, caller(request), entry.name, timezone.now(), attested=entry.attests(season)
    )
    return Status(201, entries_with_teams().get(pk=made.pk))

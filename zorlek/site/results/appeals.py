from datetime import datetime
from typing import Annotated, Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from arena.access import found, season_for, seasons_for
from ratings.appeals import cases, filing, panels
from ratings.appeals.hiding import masked
from ratings.appeals.models import Appeal, Audit, Decision, Remedy, Seat
from submissions.models import Reason
from zorlek.lib.reasons import MAX_REASON_LENGTH
from zorlek.site.api.auth import caller, maintainer, panel_member, token_auth, viewer
from zorlek.site.api.paging import Pages
from zorlek.site.api.params import Id, Slug, inline_enum

router = Router(tags=["Appeals"])

PublicText = Annotated[str, Field(max_length=MAX_REASON_LENGTH, description="It is public.")]


class AuditOut(Schema):
    id: int
    bot: str = Field(alias="entry.bot.slug")
    appeal: int | None = Field(alias="appeal_id", description="Null for an audit of the top ten.")
    status: Annotated[Audit.Status, inline_enum(Audit.Status)]
    queued_at: datetime
    finished_at: datetime | None
    summary: str
    log: str

    @staticmethod
    def resolve_summary(audit: Audit) -> str:
        return masked(audit.summary, audit.entry.season_id)


class PlaceOut(Schema):
    name: str
    member: str | None
    has_voted: bool
    uphold: bool | None = Field(description="Null until the appeal is decided.")
    reason: str | None


class AppealOut(Schema):
    id: int
    season: str = Field(alias="entry.season.slug")
    bot: str = Field(alias="entry.bot.slug")
    filed_by: str = Field(alias="filed_by.username")
    filed_at: datetime
    remedy: Remedy
    reason: str = Field(description="The rule said to be broken, in an appeal to disqualify.")
    grounds: str = Field(alias="public_grounds")
    status: Annotated[Appeal.Status, inline_enum(Appeal.Status)]
    decided_at: datetime | None


class CaseOut(AppealOut):
    matches: list[int] = Field(description="To be voided.")
    replay: AuditOut
    panel: list[PlaceOut]

    @staticmethod
    def resolve_matches(appeal: Appeal) -> list[int]:
        return sorted(appeal.matches.values_list("pk", flat=True))

    @staticmethod
    def resolve_panel(appeal: Appeal) -> list[dict[str, Any]]:
        return [
            place._asdict()
            | {"uphold": place.vote and place.vote.uphold}
            | {"reason": place.vote and place.vote.public_reason}
            for place in cases.panel(appeal)
        ]


class DecisionOut(Schema):
    bot: str = Field(alias="entry.bot.slug")
    kind: Annotated[Decision.Kind, inline_enum(Decision.Kind)]
    reason: str = Field(alias="public_reason")
    appeal: int | None = Field(alias="appeal_id")
    by: str | None = Field(None, alias="by.username", description="Null when a panel decided.")
    decided_at: datetime


class AppealIn(Schema):
    bot: Slug
    remedy: Remedy
    reason: Reason | None = Field(None, description="The rule broken; needed to disqualify.")
    matches: list[Id] = Field([], max_length=filing.MAX_MATCHES, description="Only to correct.")
    grounds: PublicText


class SeatIn(Schema):
    place: Seat.Place = Field(description="1 and 2 are the verifiers, and 3 is the maintainer.")
    username: str = Field(max_length=150, pattern=r"^[\w.@+-]+$")
    reason: PublicText = ""


class VoteIn(Schema):
    uphold: bool
    reason: PublicText


def _appeal(request: HttpRequest, appeal_id: int) -> Appeal:
    seen = cases.appeals().filter(entry__season__in=seasons_for(viewer(request)))
    return found(seen.filter(pk=appeal_id), f"appeal {appeal_id}")


@router.get("/seasons/{slug}/audits", response=list[AuditOut])
@paginate(Pages)
def list_audits(request: HttpRequest, slug: Slug) -> QuerySet[Audit]:
    """Every replay, with its result and log."""
    audits = Audit.objects.filter(entry__season=season_for(viewer(request), slug))
    return audits.select_related("entry__bot")


@router.get("/seasons/{slug}/decisions", response=list[DecisionOut])
@paginate(Pages)
def list_decisions(request: HttpRequest, slug: Slug) -> QuerySet[Decision]:
    """What panels and maintainers have ruled, the newest first."""
    decisions = Decision.objects.filter(entry__season=season_for(viewer(request), slug))
    return decisions.select_related("entry__bot", "by")


@router.get("/seasons/{slug}/appeals", response=list[AppealOut])
@paginate(Pages)
def list_appeals(request: HttpRequest, slug: Slug) -> QuerySet[Appeal]:
    """In the order that they were filed."""
    return cases.appeals().filter(entry__season=season_for(viewer(request), slug))


@router.post("/seasons/{slug}/appeals", response={201: CaseOut}, auth=token_auth)
def file_appeal(request: HttpRequest, slug: Slug, body: AppealIn) -> Status[Appeal]:
    """Have a run replayed and judged. You need a bot in any season, and to be in time."""
    now, season = timezone.now(), season_for(viewer(request), slug)
    entry = found(season.entries.filter(bot__slug=body.bot), f"bot {body.bot!r} in {season}")
    appeal = filing.file_appeal(
        entry,
        caller(request),
        body.remedy,
        body.grounds,
        now,
        reason=body.reason or "",
        matches=body.matches,
    )
    return Status(201, _appeal(request, appeal.pk))


@router.get("/appeals/{appeal_id}", response=CaseOut)
def get_appeal(request: HttpRequest, appeal_id: Id) -> Appeal:
    """One appeal, with its replay and its panel."""
    return _appeal(request, appeal_id)


@router.post("/appeals/{appeal_id}/panel", response=CaseOut, auth=token_auth)
def assign_place(request: HttpRequest, appeal_id: Id, body: SeatIn) -> Appeal:
    """For maintainers: fill a place. Replacing a member takes a reason or 72 silent hours."""
    by, appeal = maintainer(request, "appeals.change_appeal"), _appeal(request, appeal_id)
    user = found(User.objects.filter(username__iexact=body.username), f"user {body.username!r}")
    panels.seat(appeal, body.place, user, by, timezone.now(), body.reason)
    return appeal


@router.post("/appeals/{appeal_id}/votes", response={201: CaseOut}, auth=token_auth)
def cast_vote(request: HttpRequest, appeal_id: Id, body: VoteIn) -> Status[Appeal]:
    """For the panel, once each. The third vote decides the appeal."""
    appeal = _appeal(request, appeal_id)
    panels.cast(appeal, panel_member(request), body.uphold, body.reason, timezone.now())
    return Status(201, appeal)

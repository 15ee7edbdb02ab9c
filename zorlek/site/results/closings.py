from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.utils import timezone
from ninja import Field, Router, Schema

from arena.access import found, season_for
from arena.bundle.verification import Hashes
from ratings.appeals import bundles, closing
from ratings.appeals.hiding import masked
from ratings.appeals.models import Closing
from ratings.appeals.prizes import payouts, split
from ratings.models import Revision
from seasons.models import Season
from zorlek.site.api.auth import maintainer, token_auth, viewer
from zorlek.site.api.params import Id, Slug

router = Router(tags=["The close"])


class LockedRevisionOut(Schema):
    number: int
    locked_at: datetime
    reason: str
    changes: list[dict[str, Any]] = Field(description="Each board row's `before` and `after`.")

    @staticmethod
    def resolve_reason(revision: Revision) -> str:
        return masked(revision.reason, revision.season_id)


class PayoutOut(Schema):
    bot: str = Field(alias="entry.bot.slug")
    rank: int
    amount: int = Field(description="In millionths of USDC.")
    withheld: bool = Field(alias="is_withheld", description="Disqualified after the release.")
    tx_hash: str = Field(description="Empty until it is paid.")


class ShortfallOut(Schema):
    bot: str = Field(alias="entry.bot.slug")
    rank: int
    amount: int = Field(alias="short", description="Won, and no longer in the pool.")


class PayoutsOut(Schema):
    released_at: datetime | None = Field(description="Until then, the payouts are a draft.")
    holds: list[str] = Field(description="Why the results are not final.")
    payouts: list[PayoutOut]
    shortfalls: list[ShortfallOut]


class PaymentIn(Schema):
    tx_hash: str = Field(max_length=200)


def _payouts(season: Season) -> dict[str, Any]:
    released = Closing.objects.filter(season=season).values_list("released_at", flat=True)
    return {
        "released_at": released.first(),
        "holds": closing.holds(season, timezone.now()),
        "payouts": payouts.listed(season),
        "shortfalls": split.shortfalls(season),
    }


@router.get("/seasons/{slug}/hashes", response=Hashes)
def get_hashes(request: HttpRequest, slug: Slug) -> Hashes:
    """What the season has committed to so far. `zorlek verify --hashes` reads this."""
    return bundles.published_hashes(season_for(viewer(request), slug), timezone.now())


@router.get("/seasons/{slug}/revisions/{number}", response=LockedRevisionOut)
def get_revision(request: HttpRequest, slug: Slug, number: Id) -> Revision:
    """What one locked revision of the standings changed, and why."""
    locked = season_for(viewer(request), slug).revisions.exclude(locked_at=None)
    return found(locked.filter(number=number), f"locked revision {number}")


@router.get("/seasons/{slug}/payouts", response=PayoutsOut)
def get_payouts(request: HttpRequest, slug: Slug) -> dict[str, Any]:
    """Who wins what, and whether it is paid."""
    return _payouts(season_for(viewer(request), slug))


@router.post("/seasons/{slug}/payouts/release", response=PayoutsOut, auth=token_auth)
def release_payouts(request: HttpRequest, slug: Slug) -> dict[str, Any]:
    """For maintainers: fix the payouts. Refused until audits have cleared and appeals are over."""
    by, season = maintainer(request, "appeals.change_closing"), season_for(viewer(request), slug)
    payouts.release(season, by, timezone.now())
    return _payouts(season)


@router.post("/seasons/{slug}/payouts/payments", response=PayoutsOut, auth=token_auth)
def record_payment(request: HttpRequest, slug: Slug, body: PaymentIn) -> dict[str, Any]:
    """For maintainers: check a Polygon transaction's receipt, and record the prizes it paid."""
    by, season = maintainer(request, "appeals.change_closing"), season_for(viewer(request), slug)
    payouts.record(season, body.tx_hash, by, timezone.now())
    return _payouts(season)

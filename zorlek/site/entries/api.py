from datetime import datetime
from typing import Annotated, Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from ninja import Field, File, Router, Schema, Status, UploadedFile
from ninja.errors import HttpError
from ninja.pagination import paginate

from arena.access import found, season_by_link
from arena.runs import holding, queue
from arena.runs.versions import confirm
from submissions import uploads
from submissions.checks.archive import MAX_ZIP_BYTES
from submissions.models import Entry, Version
from zorlek.site.api.auth import caller, token_auth
from zorlek.site.api.paging import Pages
from zorlek.site.api.params import Slug, entry_or_404, inline_enum
from zorlek.site.entries.arrival import arrived_at
from zorlek.site.jobs import dispatch
from zorlek.site.middleware import TOO_LARGE
from zorlek.site.seasons.api import OwnEntry, entries_with_teams

router = Router(tags=["Submitting"], auth=token_auth)

Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Note = Annotated[str, Field(max_length=uploads.MAX_NOTE_LENGTH)]


class Me(Schema):
    username: str
    entries: list[OwnEntry]

    @staticmethod
    def resolve_entries(user: User) -> QuerySet[Entry]:
        return entries_with_teams().filter(members__user=user)


class VersionOut(Schema):
    sha256: str
    status: Annotated[Version.Status, inline_enum(Version.Status)]
    queue_position: int | None = Field(description="1 when it is next to be tried.")
    active: bool
    held: bool = Field(description="Its trial went badly, so it is not active until `confirm`.")
    held_because: str
    confirm_by: datetime | None = Field(description="Until when it can be confirmed, if held.")
    entry: str = Field(alias="entry_class", description="The class that runs, and where it is.")
    filename: str
    note: str
    reason: str = Field(description="Why it is rejected, if it is.")
    problems: list[str]
    warnings: list[str]
    received_at: datetime
    tried_at: datetime | None
    page: str = Field(description="The entry's page on the site.")

    @staticmethod
    def resolve_queue_position(version: Version) -> int | None:
        return queue.position(version)

    @staticmethod
    def resolve_confirm_by(version: Version) -> datetime | None:
        return holding.confirm_by(version) if version.held else None

    @staticmethod
    def resolve_active(version: Version) -> bool:
        return version.entry.active_version_id == version.pk

    @staticmethod
    def resolve_page(version: Version, context: dict[str, Any]) -> str:
        request: HttpRequest = context["request"]
        return request.build_absolute_uri(reverse("entry", args=[version.entry_id]))


class VersionDetail(VersionOut):
    log: str = Field(description="What the bot printed in its trial run.")


@router.get("/me", response=Me)
def get_me(request: HttpRequest) -> User:
    """Whose token this is, and their entries."""
    return caller(request)


@router.post("/seasons/{slug}/versions", response={202: VersionOut})
def upload_version(
    request: HttpRequest,
    slug: Slug,
    package: File[UploadedFile],
    note: Note = "",
) -> Status[Version]:
    """Upload a zip for your entry, then ask for the version until it is accepted or rejected.

    Sending an earlier zip again goes back to it. An accepted version that is `held` does not
    replace the active one until you confirm it.
    """
    now, user = arrived_at(request), caller(request)
    entry = entry_or_404(season_by_link(slug), user)
    if (package.size or 0) > MAX_ZIP_BYTES:
        raise HttpError(413, TOO_LARGE)
    version = uploads.receive(
        entry, user, package.read(), now, filename=package.name or "", note=note
    )
    dispatch.version_received(version)
    return Status(202, version)


@router.get("/seasons/{slug}/versions", response=list[VersionOut])
@paginate(Pages)
def list_versions(request: HttpRequest, slug: Slug) -> QuerySet[Version]:
    """Your entry's uploads, the newest first."""
    return entry_or_404(season_by_link(slug), caller(request)).versions.defer("log")


@router.get("/seasons/{slug}/versions/{sha256}", response=VersionDetail)
def get_version(request: HttpRequest, slug: Slug, sha256: Sha256) -> Version:
    """One of your uploads, with its verdict and its trial's log."""
    versions = entry_or_404(season_by_link(slug), caller(request)).versions
    return found(versions.filter(sha256=sha256), "such version in your entry")


@router.post("/seasons/{slug}/versions/{sha256}/confirm", response=VersionOut)
def confirm_version(request: HttpRequest, slug: Slug, sha256: Sha256) -> Version:
    """Make an accepted version active, though it may be held."""
    version = get_version(request, slug, sha256)
    confirm(version, caller(request), arrived_at(request))
    dispatch.start_due_work()
    return Version.objects.get(pk=version.pk)

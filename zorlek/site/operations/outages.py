"""Notices outages of the site, and moves the submission deadlines that fell in one.

Web workers record a heartbeat while they can take uploads. A gap between two was an outage.
"""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q

from arena.models import Tape
from arena.runs import holding
from arena.tape_store.overlap import closing_too_soon
from seasons.formats import ON_CHAIN
from seasons.models import Admission, Season, Stage
from seasons.presets import CALENDAR
from submissions.models import Entry, Version
from submissions.notices import notify, notify_team
from submissions.uploads import uploads_close
from zorlek.site.models import Deployment
from zorlek.site.operations.store_mark import require_store

HEARTBEAT_EVERY = timedelta(seconds=10)
MIN_OUTAGE = timedelta(minutes=1)  # a restart is no outage
GRACE = timedelta(minutes=15)


def last_up() -> datetime | None:
    return Deployment.objects.values_list("up_at", flat=True).first()


def record_heartbeat(now: datetime) -> None:
    require_store()  # an upload needs it
    with transaction.atomic():
        deployment = Deployment.objects.select_for_update().first()
        if deployment is None or (deployment.up_at and now <= deployment.up_at):
            return
        if deployment.up_at and now - deployment.up_at > MIN_OUTAGE:
            extend_deadlines(deployment.up_at, now)
        deployment.up_at = now
        deployment.save(update_fields=["up_at"])


def extend_deadlines(start: datetime, end: datetime) -> None:
    delay = max(timedelta(seconds=(end - start) // timedelta(seconds=1)), GRACE)
    cause = f"The site could not take uploads from {start:%F %R} to {end:%F %R} UTC."
    confirmations = _confirmations_due(start, end + GRACE)  # before their deadlines move
    seasons, extensions = _seasons_due(start, end + GRACE), _extensions_due(start, end + GRACE)
    for season in seasons:
        _move_deadline(season, delay, cause, end)
    for holder in extensions:
        holder.season.refresh_from_db()
        _move_extension(holder, delay, cause, end)
    for version in confirmations:
        _move_confirmation(version, delay, cause, end)
    moved = {season.pk for season in seasons} | {holder.season_id for holder in extensions}
    for season in Season.objects.filter(pk__in=moved):
        for other in closing_too_soon(season, start):
            _move_close(other, season.last_upload, cause, end)


def _seasons_due(start: datetime, end: datetime) -> list[Season]:
    """A chain season is left out: its bots trade on through our outage, and take no uploads."""
    seasons = Season.objects.filter(closes__gt=start, cancelled_at=None)
    return [s for s in seasons.exclude(format__in=ON_CHAIN) if start < s.entries_close <= end]


def _extensions_due(start: datetime, end: datetime) -> list[Entry | Admission]:
    """An extension is stored on the entry or, for someone with no entry yet, the admission."""
    due = Q(extended_until__gt=start, extended_until__lte=end)
    return [*Entry.objects.filter(due), *Admission.objects.filter(due)]


def _confirmations_due(start: datetime, end: datetime) -> list[Version]:
    """The held versions whose time to confirm runs on past their entry's deadline."""
    held = holding.in_grace(start).filter(held_until__lte=end).select_related("entry__season")
    return [each for each in held if holding.confirm_by(each) > uploads_close(each.entry)]


def _move_extension(holder: Entry | Admission, delay: timedelta, cause: str, now: datetime) -> None:
    assert holder.extended_until is not None
    season, until = holder.season, holder.extended_until + delay
    holder.extended_until = until
    holder.save(update_fields=["extended_until"])
    if season.closes < until:
        _move_dates(season, "closes", until - season.closes)
    subject = "Your deadline has moved"
    body = f"{cause} Your uploads now close at {until:%F %R} UTC."
    if isinstance(holder, Entry):
        notify_team(holder, f"outage:{holder.pk}:{now:%F %T}", subject, body, now)
    else:
        key, link = f"outage:admission:{holder.pk}:{now:%F %T}", season.get_absolute_url()
        notify([holder.user_id], key, subject, body, now, link)


def _move_confirmation(version: Version, delay: timedelta, cause: str, now: datetime) -> None:
    Version.objects.filter(pk=version.pk).update(held_until=F("held_until") + delay)
    moved = Version.objects.get(pk=version.pk)
    body = f"{cause} You can confirm version {moved} until {holding.confirm_by(moved):%F %R} UTC."
    key = f"outage:version:{moved.pk}:{now:%F %T}"
    notify_team(moved.entry, key, "You have longer to confirm your upload", body, now)


def _move_deadline(season: Season, delay: timedelta, cause: str, now: datetime) -> None:
    season.lock_row()
    season.refresh_from_db()
    moved = _move_dates(season, "closes" if season.is_practice else "window_closes", delay)
    body = f"{cause} Uploads now close at {season.entries_close:%F %R} UTC."
    if "live_starts" in moved:
        body += f" The later dates move with it, so the season closes at {season.closes:%F %R}."
        if season.has_live_feed or season.forward:
            # Its first prices are now older than the deadline, so the tape must start again.
            Tape.objects.filter(season=season, stage=Stage.LIVE, runs=None).delete()
    season.put_on_record("The deadline has moved", body, now)


def _move_close(season: Season, until: datetime, cause: str, now: datetime) -> None:
    _move_dates(season, "closes", until - season.closes)
    body = f"{cause} This season now closes at {until:%F %R} UTC, so that its tape stays hidden."
    season.put_on_record("The close has moved", body, now)


def _move_dates(season: Season, first: str, delay: timedelta) -> list[str]:
    """Move one date. If it passes the next, all the later ones move too, keeping their gaps."""
    later = [*CALENDAR][[*CALENDAR].index(first) + 1 :]
    overtakes = getattr(season, first) + delay > getattr(season, later[0])
    moved = [first, *later] if overtakes else [first]
    for name in moved:
        setattr(season, name, getattr(season, name) + delay)
    season.save(update_fields=moved)
    return moved

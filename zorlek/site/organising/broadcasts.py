"""The job that sends announcements, and posts phases, highlights and winners to Discord."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from ratings import standings
from ratings.appeals.models import Closing
from ratings.models import Board, Highlight
from seasons import calendar, discord
from seasons.discord import literal
from seasons.models import Announcement, Season
from seasons.rules import DAY
from submissions.models import Member, Notice
from submissions.notices import notify
from zorlek.lib import figures

NEWS_FOR = timedelta(days=1)  # a webhook that is added later is not told of older events


def broadcast(now: datetime | None = None) -> None:
    now = now or timezone.now()
    for announcement in Announcement.objects.filter(sent_at=None).order_by("pk"):
        send_announcement(announcement, now)
    for season in Season.objects.exclude(discord_webhook="").filter(cancelled_at=None):
        _post_phase(season, now)
        _post_highlights(season, now)
        _post_winners(season, now)
    discord.send_posts(now)


@transaction.atomic
def send_announcement(announcement: Announcement, now: datetime) -> None:
    """Give each entrant a notice, which is on their dashboard and is mailed."""
    if not Announcement.objects.filter(pk=announcement.pk, sent_at=None).update(sent_at=now):
        return
    season, title, body = announcement.season, announcement.title, announcement.body
    recipients = {
        *Member.objects.filter(season=season).values_list("user", flat=True),
        *season.admissions.values_list("user", flat=True),
    }
    key, link = _key(announcement), announcement.get_absolute_url()
    notify(recipients, key, subject_of(announcement), body, now, link)
    text = f"**{literal(season.name)}: {literal(title)}**\n{discord.with_links(body)}"
    discord.post(season, key, text, link, now)


def subject_of(announcement: Announcement) -> str:
    return f"{announcement.season}: {announcement.title}"[:200]


def notices_of(announcement: Announcement) -> QuerySet[Notice]:
    return Notice.objects.filter(key=_key(announcement))


def _key(announcement: Announcement) -> str:
    return f"announcement:{announcement.pk}"


def _post_phase(season: Season, now: datetime) -> None:
    step = calendar.current_step(season, now)
    if step.ends is None and step.starts and now - step.starts > NEWS_FOR:
        return
    text = f"**{literal(season.name)}: {step.label}**\n{step.meaning}"
    if step.ends:
        text += f" {step.ending} <t:{int(step.ends.timestamp())}:f>."  # in the reader's own zone
    discord.post(season, f"phase:{step.label}", text, season.get_absolute_url(), now)


def _post_highlights(season: Season, now: datetime) -> None:
    """Once for each day that the standings finish. A finished tape posts only its last day."""
    revision = standings.latest(season)
    if season.is_practice or now - season.closes > NEWS_FOR:
        return
    if revision is None or revision.through_ts is None:
        return
    days_done = (revision.through_ts + 1) // DAY
    is_under_way = not season.has_secret_tape and days_done > season.live_starts.timestamp() // DAY
    lines = [
        f"{each.get_kind_display()}: {literal(each.entry.bot.name)}, {_figure(each, season)}"
        for each in revision.highlights.select_related("entry__bot")
    ]
    if lines and (is_under_way or revision.locked_at):
        text = "\n".join([f"**{literal(season.name)}: highlights of the day**", *lines])
        discord.post(season, f"highlights:{days_done}", text, season.get_absolute_url(), now)


def _figure(highlight: Highlight, season: Season) -> str:
    if highlight.kind == Highlight.Kind.PNL:
        return f"{figures.signed_money(round(highlight.value))} {season.unit}"
    if highlight.kind == Highlight.Kind.EDGE:
        return f"{highlight.value:.2%}"
    return f"{highlight.value:,.0f}"


def _post_winners(season: Season, now: datetime) -> None:
    is_news = Closing.objects.filter(season=season, finalised_at__gt=now - NEWS_FOR).exists()
    if not is_news or (revision := standings.latest(season)) is None:
        return
    board = Board(season.traits.boards[0])
    top = standings.ranked(revision, board)[:3]
    lines = [f"Rank {row.rank}: {literal(row.entry.bot.name)}" for row in top]
    text = "\n".join([f"**{literal(season.name)}: the results are final**", *lines])
    link = reverse(board.value, args=[season.slug])
    discord.post(season, f"final:{revision.number}", text, link, now)

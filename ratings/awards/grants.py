"""Season awards, and the skins that come with them."""

from collections.abc import Iterator
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction

from ratings import standings
from ratings.models import Award, Board, Revision, Skin, Slice, Standing
from seasons.models import Season
from submissions.models import Bot
from submissions.notices import notify_team
from zorlek.lib.errors import Refused

PODIUM = 3


@transaction.atomic
def grant(season: Season, now: datetime) -> None:
    """Make the season's awards match its latest revision.

    A practice season has none, because its tape is public.
    """
    revision = standings.latest(season)
    if revision is None or not revision.locked_at:
        raise Refused(f"The standings of {season} are not locked yet.")
    earned = set() if season.is_practice else set(_earned(revision))
    Award.objects.bulk_create(
        (
            Award(entry_id=entry, kind=kind, revision=revision, granted_at=now)
            for entry, kind in sorted(earned)
        ),
        ignore_conflicts=True,
    )
    for award in Award.objects.filter(entry__season=season).select_related("entry__bot"):
        stands = (award.entry_id, award.kind) in earned
        if stands != (award.revoked_at is None):
            award.revoked_at = None if stands else now
            award.save(update_fields=["revoked_at"])
        if stands:
            subject = f"{award.entry.bot} has an award in {season}: {award.get_kind_display()}"
            body = "It is on the bot's profile, with a skin that the profile can wear."
            notify_team(award.entry, f"award:{award.pk}", subject, body, now)


def of_bot(bot: Bot) -> list[Award]:
    """The bot's awards, the most prized first, then the newest."""
    held = Award.objects.filter(entry__bot=bot, revoked_at=None).order_by("-granted_at")
    awards = held.select_related("entry__season", "entry__bot")
    return sorted(awards, key=lambda award: Award.Kind.values.index(award.kind))


def skin_award(bot: Bot, awards: list[Award]) -> Award | None:
    """The award whose skin the profile shows: the owner's choice, or else the best."""
    chosen = Skin.objects.filter(bot=bot).values_list("award", flat=True).first()
    return next((award for award in awards if award.pk == chosen), awards[0] if awards else None)


def wear(award: Award, user: User) -> None:
    bot = award.entry.bot
    if user.pk != bot.owner_id:
        raise Refused(f"Only the owner of {bot} chooses its skin.")
    if award.revoked_at:
        raise Refused("That award was taken away on appeal.")
    Skin.objects.update_or_create(bot=bot, defaults={"award": award})


def _earned(revision: Revision) -> Iterator[tuple[int, str]]:
    for row in revision.standings.filter(slice=Slice.SEASON, status=Standing.Status.RANKED):
        if row.title:
            yield row.entry_id, row.title
        if row.board == Board.COMPOSITE and row.rank and row.rank <= PODIUM:
            yield row.entry_id, f"composite-{row.rank}"
        if row.board == Board.RATING:
            yield row.entry_id, f"division-{row.division}"

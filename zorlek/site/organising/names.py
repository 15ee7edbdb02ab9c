"""Taking an offensive name from a bot."""

import re
from datetime import datetime

from django.db import transaction
from django.db.models import Model, Q, QuerySet

from ratings.appeals.models import Appeal, Audit, Decision, Vote
from ratings.models import Revision
from ratings.renaming import rename_everywhere
from submissions.models import BarredName, Bot, Disqualification, Flag, Notice
from submissions.notices import notify
from zorlek.lib.errors import Refused


@transaction.atomic
def rename_and_bar(bot: Bot, name: str, now: datetime) -> None:
    """The old name leaves every page, address and file, except journals already hashed."""
    old_name, old_slug = bot.name, bot.slug
    if bot.entries.filter(is_baseline=True).exists():
        raise Refused("A baseline keeps its name.")
    # A name with no Latin letter has the slug "bot", which offends nobody.
    for key in {old_name.casefold(), old_slug} - {"bot"}:
        BarredName.objects.get_or_create(key=key[:60])
    rename_everywhere(bot, name)
    old = re.compile(rf"(?<!\w)({re.escape(old_name)}|{re.escape(old_slug)})(?!\w)", re.I)
    seasons = bot.entries.values("season")
    of_seasons = Q(entry__season__in=seasons)
    for model, rows, fields in (
        (Appeal, of_seasons, ("grounds",)),
        (Audit, Q(entry__bot=bot), ("summary", "log")),
        (Decision, of_seasons, ("reason",)),
        (Disqualification, of_seasons, ("sentence", "reinstated_because")),
        (Flag, of_seasons, ("summary", "decision")),
        (Revision, Q(season__in=seasons), ("reason",)),
        (Vote, Q(appeal__entry__season__in=seasons), ("reason",)),
        (Notice, Q(user__memberships__entry__bot=bot), ("subject", "body")),
    ):
        # A plain QuerySet, because this is the one edit that the append-only records allow.
        _reword(QuerySet(model).filter(rows), fields, old, bot.name)
    team = bot.entries.filter(members__isnull=False).values_list("members__user", flat=True)
    body = "Its old name is not allowed here. Its results and history are unchanged."
    subject = f"A maintainer has renamed your bot to {bot}"
    notify({*team}, f"renamed:{bot.pk}:{now.timestamp()}", subject, body, now, "/dashboard/")


def _reword(rows: QuerySet[Model], fields: tuple[str, ...], old: re.Pattern[str], new: str) -> None:
    for pk, *texts in rows.values_list("pk", *fields):
        changed = {
            field: old.sub(lambda _: new, text)[: 200 if field == "subject" else None]
            for field, text in zip(fields, texts, strict=True)
            if old.search(text)
        }
        if changed:
            QuerySet(rows.model).filter(pk=pk).update(**changed)

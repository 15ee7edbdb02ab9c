"""Renames a bot that has results. Journals are hashed, so they keep the old name."""

import re
import uuid

from django.db import transaction

from ratings.models import Revision
from submissions.bots import set_name
from submissions.models import Bot

# What follows the bot's name in a line of a revision's reason. The rest is a person's words.
RULING = r": (disqualified|reinstated|corrected|matches voided)\. "


@transaction.atomic
def rename_everywhere(bot: Bot, name: str) -> None:
    old_slug, old_name = bot.slug, re.compile(rf"^{re.escape(bot.name)}(?={RULING})", re.MULTILINE)
    set_name(bot, name)
    revisions = Revision.objects.filter(season__in=bot.entries.values("season"))
    for revision in revisions.select_for_update(no_key=True).order_by("pk"):
        for change in revision.changes:
            if change["bot"] == old_slug:
                change.update(bot=bot.slug, name=bot.name)
        revision.reason = old_name.sub(lambda _: bot.name, revision.reason)
        revision.stamp = uuid.uuid4()  # drops the cached boards
        revision.save(update_fields=["changes", "reason", "stamp"])

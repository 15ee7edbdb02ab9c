"""Taking an offensive name from a bot."""

import re
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.text import slugify

from ratings.appeals import decisions
from ratings.appeals.models import Decision
from ratings.renaming import rename_everywhere
from submissions.models import BarredName, Bot, Notice
from submissions.notices import notify
from zorlek.lib.errors import Refused
from zorlek.lib.reasons import require_reason

# The body of these notices is a maintainer's reason.
QUOTES_A_REASON = ("disqualified:", "reinstated:", "renamed:")


@transaction.atomic
def rename_and_bar(bot: Bot, name: str, reason: str, by: User, now: datetime) -> None:
    """The name changes wherever the site itself gives it. What people wrote stays as it is."""
    old_name, old_slug = bot.name, bot.slug
    reason = require_reason(reason)
    if bot.entries.filter(is_baseline=True).exists():
        raise Refused("A baseline keeps its name.")
    for entry in bot.entries.order_by("season"):
        decisions.record(entry, Decision.Kind.RENAME, reason, by, now)
    # A name with no Latin letter has the slug "bot" or "bot-2", which offends nobody.
    for key in {old_name.casefold(), old_slug if slugify(old_name) else ""} - {""}:
        BarredName.objects.get_or_create(key=key[:60])
    rename_everywhere(bot, name)
    _rename_in_notices(bot, old_name)
    team = bot.entries.filter(members__isnull=False).values_list("members__user", flat=True)
    key, subject = f"renamed:{bot.pk}:{now.timestamp()}", f"A maintainer renamed your bot to {bot}"
    body = f"{reason}\n\nIts results and history are unchanged."
    notify({*team}, key, subject, body, now, "/dashboard/", bot)


def _rename_in_notices(bot: Bot, old_name: str) -> None:
    """Only the first mention in a notice about this bot: a later one may be in a user's text."""
    old = re.compile(rf"(?<!\w){re.escape(old_name)}(?!\w)")
    notices = list(Notice.objects.filter(bot=bot))
    for notice in notices:
        notice.subject = old.sub(lambda _: bot.name, notice.subject, count=1)[:200]
        if not notice.key.startswith(QUOTES_A_REASON):
            notice.body = old.sub(lambda _: bot.name, notice.body, count=1)
    Notice.objects.bulk_update(notices, ["subject", "body"], batch_size=100)

"""Hiding published text. The stored text is never edited: it is masked when it is displayed."""

import re
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from ratings.appeals import decisions
from ratings.appeals.models import HIDDEN, Appeal, Decision, Vote
from zorlek.lib.errors import Refused

Text = Appeal | Vote | Decision


def texts_of(appeal: Appeal) -> list[Text]:
    """Votes are left out while they are sealed."""
    return [appeal, *(appeal.votes.all() if appeal.decided_at else ())]


@transaction.atomic
def set_hidden(row: Text, hidden: bool, note: str, by: User, now: datetime) -> Decision:
    """Take an appeal's grounds, or a vote's or a decision's reason, off the public pages."""
    appeal = row if isinstance(row, Appeal) else row.appeal
    entry = row.appeal.entry if isinstance(row, Vote) else row.entry
    field = "grounds_hidden" if isinstance(row, Appeal) else "hidden"
    # A plain QuerySet, because the records' own refuses every update.
    rows: QuerySet = QuerySet(type(row)).filter(pk=row.pk, **{field: not hidden})
    if not rows.update(**{field: hidden}):
        raise Refused(f"That text is {'hidden' if hidden else 'public'} already.")
    kind = Decision.Kind.HIDE if hidden else Decision.Kind.SHOW
    return decisions.record(entry, kind, note, by, now, appeal)


def masked(text: str, season_id: int) -> str:
    """Mask hidden reasons that a disqualification, revision, voided match or audit quotes."""
    if not text:
        return text
    hidden = Decision.objects.filter(entry__season=season_id, hidden=True)
    for reason in hidden.values_list("reason", flat=True):
        text = re.sub(rf"(?m)(^|(?<=[.:] )){re.escape(reason)}$", HIDDEN, text)
    return text

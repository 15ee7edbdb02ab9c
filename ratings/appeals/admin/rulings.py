"""What a maintainer can rule from an appeal's page or an audit's. Both rows have an `entry`."""

from typing import Any

from django import forms
from django.db.models import Q

from ratings.appeals import decisions
from ratings.appeals.forms import MatchesField
from ratings.appeals.models import Audit
from submissions.models import Entry, Flag, Reason
from zorlek.lib.action_page import Action
from zorlek.lib.reasons import reason_field


class Ruling(Action):
    reason = reason_field("Reason", "It is public, and cannot be changed.")
    field_order = ["rule", "matches", "reason"]

    @property
    def entry(self) -> Entry:
        entry: Entry = self.row.entry
        return entry


class Disqualify(Ruling):
    name, title = "disqualify", "Disqualify"
    rule = forms.ChoiceField(label="Rule broken", choices=[("", "Choose one"), *Reason.choices])

    def is_offered(self) -> bool:
        return not self.entry.is_disqualified()

    def act(self, **fields: Any) -> str:
        return f"{decisions.disqualify(self.entry, **fields, by=self.by, now=self.now)}."


class Reinstate(Ruling):
    name, title = "reinstate", "Reinstate"

    def is_offered(self) -> bool:
        return self.entry.is_disqualified()

    def act(self, **fields: Any) -> str:
        return f"{decisions.reinstate(self.entry, **fields, by=self.by, now=self.now)}."


class Void(Ruling):
    name, title = "void", "Void matches"
    matches = MatchesField(required=False, help_text="Their numbers, or links to their pages.")
    opponent: forms.Field = forms.ModelChoiceField(
        None, required=False, label="Or every match against", empty_label="Nobody"
    )
    field_order = ["matches", "opponent", "reason"]

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        opponent: Any = self.fields["opponent"]
        rivals = self.entry.season.entries.exclude(pk=self.entry.pk)
        opponent.queryset = rivals.select_related("bot").order_by("bot__name")
        opponent.label_from_instance = lambda entry: entry.bot.name

    def is_offered(self) -> bool:
        return self.entry.season.traits.has_matches

    def act(self, **fields: Any) -> str:
        return f"{decisions.void(self.entry, **fields, by=self.by, now=self.now)}."


class Excuse(Ruling):
    name, title = "excuse", "Excuse the replay"

    @property
    def audit(self) -> Audit:
        audit: Audit = self.row if isinstance(self.row, Audit) else self.row.replay
        return audit

    def is_offered(self) -> bool:
        return self.audit.is_excusable

    def act(self, **fields: Any) -> str:
        return f"{decisions.excuse(self.audit, **fields, by=self.by, now=self.now)}."


RULINGS = (Excuse, Disqualify, Reinstate, Void)


def private_evidence(entry: Entry) -> dict[str, Any]:
    """What maintainers see beside the public evidence."""
    flags = Flag.objects.filter(Q(entry=entry) | Q(other=entry)).defer("evidence")
    return {
        "flags": flags.order_by("pk"),
        "decisions": entry.decisions.select_related("by", "entry__bot", "appeal__entry__season"),
        "rulings": [ruling.name for ruling in RULINGS],
    }

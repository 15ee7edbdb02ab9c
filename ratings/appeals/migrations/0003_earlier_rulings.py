"""Rulings made from a flag or the list of entries had no decision, so were not listed."""

from django.db import migrations
from django.db.models import Max

REVISING = ("disqualify", "reinstate", "correct", "void")


def add_decisions(apps, editor):
    decisions = apps.get_model("appeals", "Decision").objects
    closings = apps.get_model("appeals", "Closing").objects

    def latest(closing, **filters):
        of_season = decisions.filter(entry__season=closing.season_id, **filters)
        return of_season.aggregate(pk=Max("pk"))["pk"] or 0

    current = [c for c in closings.all() if latest(c, kind__in=REVISING) <= c.last_decision]
    for record in apps.get_model("submissions", "Disqualification").objects.order_by("pk"):
        rulings = (
            ("disqualify", record.decided_by_id, record.created_at, record.sentence),
            ("reinstate", record.reinstated_by_id, record.reinstated_at, record.reinstated_because),
        )
        for kind, by, at, reason in rulings:
            same = {"entry_id": record.entry_id, "kind": kind, "decided_at": at}
            if by and reason and not decisions.filter(**same).exists():
                decisions.create(**same, by_id=by, reason=reason)
    # The standings reflect these rulings already, so they call for no new revision.
    for closing in current:
        closings.filter(pk=closing.pk).update(last_decision=latest(closing))


class Migration(migrations.Migration):
    dependencies = [
        ("appeals", "0002_hidden_grounds_and_reassigned_prizes"),
        ("submissions", "0001_initial"),
    ]
    operations = [migrations.RunPython(add_decisions, migrations.RunPython.noop)]

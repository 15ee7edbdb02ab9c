"""A locked revision's wording may change, so that an offensive name can be taken out of it.

One without standings may be deleted, with its season.
"""

from importlib import import_module

from django.db import migrations

released = import_module("ratings.migrations.0002_locked_results")

FIXED = ("season_id", "number", "computed_at", "through_ts", "rated_day", "locked_at")


def replace(editor, event, condition):
    name = f"ratings_revision_locked_{event.lower()}"
    if editor.connection.vendor == "postgresql":
        editor.execute(
            f"CREATE OR REPLACE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
            f"IF {condition} THEN RAISE integrity_constraint_violation "
            f"USING MESSAGE = '{released.REFUSAL}'; END IF; RETURN {released.ROWS[event][-1]}; END $$"
        )
    elif event != "DELETE":
        editor.execute(f"DROP TRIGGER {name}")
        editor.execute(
            f"CREATE TRIGGER {name} BEFORE {event} ON ratings_revision FOR EACH ROW "
            f"WHEN {condition} BEGIN SELECT RAISE(ABORT, '{released.REFUSAL}'); END"
        )


def loosen(apps, editor):
    differs = "IS DISTINCT FROM" if editor.connection.vendor == "postgresql" else "IS NOT"
    changed = " OR ".join(f"NEW.{column} {differs} OLD.{column}" for column in FIXED)
    has_rows = "EXISTS (SELECT 1 FROM ratings_standing WHERE revision_id = OLD.id)"
    replace(editor, "UPDATE", f"OLD.locked_at IS NOT NULL AND ({changed})")
    replace(editor, "DELETE", f"OLD.locked_at IS NOT NULL AND {has_rows}")


def tighten(apps, editor):
    for event in ("UPDATE", "DELETE"):
        replace(editor, event, "OLD.locked_at IS NOT NULL")


class Migration(migrations.Migration):
    dependencies = [("ratings", "0002_locked_results")]
    operations = [migrations.RunPython(loosen, tighten)]

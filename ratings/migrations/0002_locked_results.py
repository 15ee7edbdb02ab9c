"""The database itself refuses to change a locked revision or its rows.

SQLite alters a table by rebuilding it, so a later migration of these tables must run `remove`
first and `add` last.
"""

from django.db import migrations

REFUSAL = "Locked standings never change. Make a new revision."
CHILDREN = ("ratings_standing", "ratings_highlight")
ROWS = {"INSERT": ["NEW"], "UPDATE": ["OLD", "NEW"], "DELETE": ["OLD"]}


def guards():
    """Each table, event, and the condition under which it is refused."""
    for event in ("UPDATE", "DELETE"):
        yield "ratings_revision", event, "OLD.locked_at IS NOT NULL"
    for table in CHILDREN:
        for event, rows in ROWS.items():
            ids = ", ".join(f"{row}.revision_id" for row in rows)
            locked = f"SELECT 1 FROM ratings_revision WHERE id IN ({ids}) AND locked_at IS NOT NULL"
            yield table, event, f"EXISTS ({locked})"


def add(apps, editor):
    for table, event, condition in guards():
        name = f"{table}_locked_{event.lower()}"
        trigger = f"CREATE TRIGGER {name} BEFORE {event} ON {table} FOR EACH ROW"
        if editor.connection.vendor == "postgresql":
            editor.execute(
                f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
                f"IF {condition} THEN RAISE integrity_constraint_violation "
                f"USING MESSAGE = '{REFUSAL}'; END IF; RETURN {ROWS[event][-1]}; END $$"
            )
            editor.execute(f"{trigger} EXECUTE FUNCTION {name}()")
        elif event != "DELETE":  # on SQLite that would also stop `manage.py flush`
            editor.execute(
                f"{trigger} WHEN {condition} BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
            )


def remove(apps, editor):
    for table, event, _ in guards():
        name = f"{table}_locked_{event.lower()}"
        if editor.connection.vendor == "postgresql":
            editor.execute(f"DROP FUNCTION {name}() CASCADE")
        else:
            editor.execute(f"DROP TRIGGER IF EXISTS {name}")


class Migration(migrations.Migration):
    dependencies = [("ratings", "0001_initial")]
    operations = [migrations.RunPython(add, remove)]

"""Crashing a live run after a checkpoint, and reading what became of it."""

from arena.engine import journal
from arena.runs.journals import journal_of
from arena.runs.replays import replay
from tests.arena.runs.support import T0, advance, clean_journal, sitting_of


def crash_after(run, settings, *checkpointed, then=20):
    """Take a checkpoint at each of these seconds, go `then` seconds further, and crash."""
    with sitting_of(run) as group:
        for ts in checkpointed:
            advance(group, T0 + ts)
        settings.CHECKPOINT_EVERY_S = 10**6
        advance(group, T0 + checkpointed[-1] + then)


def events(run):
    found = journal.records(journal_of(run), "restored", "rebuild")
    return [(each["is"], each.get("checkpoint", each["ts"]) - T0) for each in found]


def orders(lines):
    return [(each["ts"], each["orders"]) for each in journal.records(lines, "orders")]


def assert_unharmed(run, same_orders=True):
    run.refresh_from_db()
    assert (run.status, run.lost, run.entry.flags.count()) == ("finished", 0, 0)
    if same_orders:
        assert orders(journal_of(run)) == orders(clean_journal(run).splitlines())
    audit = replay(run)
    assert (audit.mismatch, audit.divergence, audit.differences) == (None, None, [])

import sys
from fractions import Fraction
from hashlib import sha256

import pytest

from arena.engine.replay.replay import JournalMismatch, Replay
from arena.engine.run import Run
from arena.tape.memory import tape_of
from seasons.rules import Rules
from tests.arena.engine.playing import play, row
from tests.support.players import Scripted, Seated
from zorlek.lib.errors import InputError
from zorlek.sdk import Order

ROWS = [row(0), row(20, 0.2, 0.3), row(5000)]
SCRIPT = {3: [Order.buy("m", 5, 0.35), Order.buy("m", 5, 0.01)], 30: [Order.sell("m", 2)]}


def bot(script=SCRIPT):
    return Seated(lambda: Scripted(script))


def replayed(lines, rows=ROWS, until=None, **options):
    replay = Replay(tape_of(rows), Rules(), 7, lines, **options)
    replay.check(until)
    return replay


def test_the_hash_follows_from_the_lines_as_documented():
    done, head = play(ROWS, SCRIPT), ""
    for line in done.lines:
        head = sha256(head.encode() + line.rpartition(b',"link"')[0]).hexdigest()
    assert head == done.summary.journal_hash


def test_a_replay_needs_no_bot_and_gives_the_same_results():
    done = play(ROWS, SCRIPT)
    replay = Replay(done.tape, Rules(), 7, done.lines)
    steps = list(replay.play())
    assert replay.run.summary() == done.summary
    assert b"".join(step.journal for step in steps) == done.progress.journal
    assert [fill for step in steps for fill in step.fills] == done.progress.fills


@pytest.mark.parametrize(
    ("old", "new", "ts"),
    [(b"0.01", b"0.02", 3), (b'"price":350000', b'"price":340000', 20), (b'{"ts":31,', b"?", 30)],
)
def test_a_changed_line_is_found_at_its_second(old, new, ts):
    with pytest.raises(JournalMismatch) as found:
        replayed([line.replace(old, new) for line in play(ROWS, SCRIPT).lines])
    assert found.value.ts == ts


def test_a_changed_tick_is_found_where_it_changes_a_fill():
    with pytest.raises(JournalMismatch, match="At second 20"):
        replayed(play(ROWS, SCRIPT).lines, [row(0), row(21, 0.2, 0.3), row(5000)])


def test_a_journal_cut_short_does_not_reach_the_end():
    with pytest.raises(JournalMismatch, match="has nothing"):
        replayed(play(ROWS, SCRIPT).lines[:3], until=5000)


def test_a_newer_format_is_refused_plainly():
    with pytest.raises(InputError, match="newer release"):
        replayed([line.replace(b'"format":1', b'"format":2') for line in play(ROWS).lines])


@pytest.mark.parametrize(("change", "ts"), [({30: []}, 30), ({17: [Order.cancel()]}, 17)])
def test_a_bot_that_answers_differently_is_caught_and_then_built_afresh(change, ts):
    first = Run(tape_of(ROWS), Rules(), 7, bot())
    first.advance(100)
    again = bot(SCRIPT | change)
    replay = replayed(first.take().journal.splitlines(keepends=True), until=100, bot=again)
    assert replay.divergence[:2] == (ts, "orders")

    run = replay.resume()
    run.advance(5000)
    assert (again.built_at, run.summary().lost, run.summary().fills) == ([0, 101], 0, 2)


def test_kills_come_from_the_journal_and_recovery_reruns_only_the_last_build():
    done = play(ROWS, SCRIPT | {10: lambda state: sys.exit()})
    whole, last = bot(), bot()
    assert replayed(done.lines, bot=whole).divergence is None
    assert replayed(done.lines, bot=last, bot_from=done.summary.built_ts).divergence is None
    assert (whole.built_at, last.built_at) == ([0, 41], [41])


def test_outside_events_are_journalled_and_replay():
    run = Run(tape_of(ROWS), Rules(), 7, bot())
    run.disqualify("copying")
    run.reinstate()
    run.advance(3)
    run.disqualify("copying")
    run.advance(50)
    assert run.ts == 3
    run.reinstate()
    run.advance(60)
    run.rebuild()
    run.advance(5000)

    replay = replayed(run.take().journal.splitlines(keepends=True), bot=bot())
    assert (replay.run.summary(), replay.divergence) == (run.summary(), None)
    assert run.summary().rejections == {"insufficient_shares": 1}


@pytest.mark.parametrize(
    "make",
    [
        lambda: 1 / 0,
        sys.exit,
        lambda: Scripted({9: lambda state: state.tick_at("m", 10)}),
        lambda: Scripted(dict.fromkeys(range(9, 99), "junk")),
    ],
)
def test_every_automatic_disqualification_replays(make):
    run = Run(tape_of(ROWS), Rules(), 7, Seated(make), max_lost=Fraction(1, 1000))
    run.advance(5000)
    lines = run.take().journal.splitlines(keepends=True)
    replay = replayed(lines, bot=Seated(make), max_lost=Fraction(1, 1000))
    assert (replay.run.status, replay.divergence) == ("disqualified", None)
    assert replay.run.summary().journal_hash == run.summary().journal_hash

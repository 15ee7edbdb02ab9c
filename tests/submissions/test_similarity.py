import json
import random
import textwrap
from inspect import getsource

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from submissions.similarity.behaviour import Sample, likeness
from submissions.similarity.source import compare
from submissions.starters import STARTERS
from tests.submissions.checks.bots import BOT, DISGUISED, ORIGINAL, UNRELATED
from tests.support.command import zorlek
from zorlek.sdk import Order


def compared(a, b):
    files = [{"bot.py": side} if isinstance(side, str) else side for side in (a, b)]
    return compare(*({name: text.encode() for name, text in side.items()} for side in files))


def test_a_renamed_retuned_and_reordered_copy_is_the_same_bot():
    result = compared(ORIGINAL, DISGUISED)
    assert (result["similarity"], result["flagged"]) == (1, True)
    bands = result["matches"][0]
    assert (bands["a"]["first_line"], bands["b"]["first_line"]) == (14, 30)
    assert bands["b"]["lines"][1].strip() == "c = sum(w) / len(w)"


def test_padding_a_copy_or_moving_it_to_another_file_hides_nothing():
    padded = {"bot.py": getsource(textwrap), "lib/core.py": DISGUISED}
    assert compared(ORIGINAL, padded)["similarity"] == compared(padded, ORIGINAL)["similarity"] == 1


@pytest.mark.parametrize("other", [UNRELATED, BOT, getsource(textwrap)], ids=len)
def test_independent_code_is_far_from_the_line(other):
    assert compared(ORIGINAL, other)["similarity"] < 0.3


@pytest.mark.parametrize("starter", STARTERS.values(), ids=STARTERS)
def test_anyone_may_start_from_a_starter(starter):
    assert compared(starter.source, starter.files(tick_interval=61)["bot.py"])["similarity"] == 0
    assert not compared(starter.source + ORIGINAL, starter.source + UNRELATED)["flagged"]
    assert compared(starter.source + ORIGINAL, starter.source + DISGUISED)["flagged"]


def test_the_command_shows_the_matching_lines_as_plain_text(tmp_path):
    (tmp_path / "a.py").write_text(ORIGINAL)
    (tmp_path / "[b].py").write_text(DISGUISED.replace("# remember", "# [red]\x1b[2J"))
    paths = (tmp_path / "a.py", tmp_path / "[b].py")
    shown = zorlek("compare", *paths, COLUMNS="200")
    assert "w.append(t.mid)  # [red]·[2J" in shown.stdout
    assert "Similarity 1.00: flagged for review." in shown.stdout
    assert json.loads(zorlek("compare", *paths, "--json").stdout)["flagged"] is True

    (tmp_path / "a.py").write_text("def (")
    broken = zorlek("compare", *paths, "--json")
    assert (broken.returncode, broken.stderr.count("\n")) == (2, 1)
    assert json.loads(broken.stdout)["status"] == "error"


def stream(seed, seconds=3000, size=10):
    luck = random.Random(seed)
    outcomes = [luck.choice(["yes", "no"]) for _ in range(seconds)]
    return {ts: [Order.buy("m", size, outcome=outcome)] for ts, outcome in enumerate(outcomes)}


def alike(a, b):
    samples = (Sample.of(((ts, ts) for ts in s), s.get, max(s, default=0)) for s in (a, b))
    return likeness(*samples).similarity


def test_order_streams_match_whatever_their_sizes_and_however_far_each_has_run():
    assert alike(stream(1), stream(1, size=70)) == 1
    assert alike(stream(1), stream(1, seconds=400)) == 1
    assert alike(stream(1), stream(2)) < 0.5


def test_idle_bots_and_those_that_buy_once_are_not_alike():
    once = {0: [Order.buy(f"m{number}", 10) for number in range(50)]}
    cancelling = {ts: [Order.cancel()] for ts in range(100)}
    assert alike({}, {}) == alike(once, once) == alike(cancelling, cancelling) == 0


@settings(max_examples=10)
@given(st.integers(2, 20), st.integers(0, 100))
def test_the_sample_estimates_the_true_share(skipped, seed):
    whole = stream(seed)
    luck = random.Random(seed)
    part = {ts: orders for ts, orders in whole.items() if luck.randrange(skipped)}
    assert alike(whole, part) == alike(part, whole) == pytest.approx(len(part) / 3000, abs=0.08)

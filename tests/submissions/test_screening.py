import json
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage

from arena.runs.screening import screen_runs
from arena.tape_store.attachment import attach_tape
from submissions import conduct
from submissions.models import Flag
from submissions.screening import screen_entries
from submissions.similarity.behaviour import Sample
from submissions.starters import STARTERS
from tests.arena.runs.support import drifting_tape, run_all
from tests.submissions.checks.bots import BOT, DISGUISED, ORIGINAL, UNRELATED
from tests.support.rows import make_entry, make_season, make_user
from tests.support.versions import NOW, activate


@pytest.fixture
def season(db):
    return make_season(feed="practice")


def flagged():
    return [(f.kind, f.entry.bot.name, f.other and f.other.bot.name) for f in Flag.objects.all()]


def test_the_later_of_two_copies_is_flagged_once_even_after_the_first_has_moved_on(season):
    late, first, honest = (make_entry(season, name) for name in ("Late", "First", "Honest"))
    activate(late, BOT)
    original = activate(first, ORIGINAL)
    activate(late, DISGUISED)
    activate(honest, UNRELATED)
    activate(first, ORIGINAL + "# improved")
    screen_entries(NOW)
    screen_entries(NOW)
    assert flagged() == [("copying", "Late", "First")]
    assert Flag.objects.get().evidence["other_since"]["sha256"] == original.sha256


def test_a_dismissed_pair_is_looked_at_again_only_when_its_code_changes(season):
    first, late = make_entry(season, "First"), make_entry(season, "Late")
    activate(first, ORIGINAL)
    activate(late, DISGUISED)
    screen_entries(NOW)
    activate(late, DISGUISED + "# two")
    screen_entries(NOW)
    conduct.dismiss(Flag.objects.get(), "Same textbook.", NOW, by=make_user("keeper"))
    activate(late, DISGUISED)
    screen_entries(NOW)
    assert Flag.objects.count() == 1
    activate(late, DISGUISED + "# three")
    screen_entries(NOW)
    assert Flag.objects.filter(status="open").count() == 1


def test_embedded_data_is_flagged_once_until_the_data_changes(season):
    entry = make_entry(season, "Oracle")
    for code, rows in (("", 2000), ("# retuned", 2000), ("", 3000)):
        activate(entry, {"bot.py": BOT + code, "prices.csv": "1767225600,0.5\0\n" * rows})
        screen_entries(NOW)
    assert flagged() == [("private_data", "Oracle", None)] * 2
    assert Flag.objects.first().evidence["embedded"][0]["excerpt"].startswith("1767225600,0.5·\n")


def test_a_lost_package_does_not_stop_the_others_and_a_final_season_is_left_alone(season):
    default_storage.delete(activate(make_entry(season, "Lost"), UNRELATED).package)
    activate(make_entry(season, "First"), ORIGINAL)
    activate(make_entry(season, "Late"), DISGUISED)
    screen_entries(season.appeals_close + timedelta(seconds=1))
    assert flagged() == []
    screen_entries(NOW)
    assert flagged() == [("copying", "Late", "First")]


@pytest.mark.sandbox
def test_runs_that_send_the_same_orders_are_flagged_but_untouched_starters_are_not(season):
    attach_tape(season, drifting_tape(seconds=50_000))
    sources = {
        "First": UNRELATED,
        "Scaled": UNRELATED.replace("market_id, 3,", "market_id, 2,").replace("/ 2", "/ 3"),
        "Other": ORIGINAL,
        "Starter": STARTERS["maker"].source,
        "Starter too": STARTERS["maker"].source + "# mine\n",
    }
    for name, source in sources.items():
        activate(make_entry(season, name), source.replace("interval = 5", "interval = 125"))
    run_all(NOW)
    screen_runs(NOW)
    screen_runs(NOW)
    assert flagged() == [("copying", "Scaled", "First")]
    assert (
        Flag.objects.get().evidence["orders"][0]["orders"][0].startswith("buy yes in rain at 0.4")
    )


def test_a_sample_taken_day_by_day_equals_one_taken_at_once():
    calls = [(ts, b'[["book","a","buy",1,0.%d,"yes"]]' % (ts % 7 + 1)) for ts in range(3_000)]
    sample = Sample.of([], json.loads, 0)
    for day in range(3):
        sample = Sample.of(calls[day * 1_000 :][:1_000], json.loads, 2_999, sample.orders)
    whole = Sample.of(calls, json.loads, 2_999)
    assert (sample.orders, sample.keys.tolist()) == (whole.orders, whole.keys.tolist())

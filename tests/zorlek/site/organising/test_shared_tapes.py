"""One season may not publish the prices that another hides."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from arena.models import PendingTape
from arena.pending_tapes.preview import LISTED_MARKETS, preview_of
from arena.tape.files import SAMPLE, open_tape
from arena.tape.parts import cut_tape
from arena.tape.signals import Signal, signals_of
from arena.tape.simulated_series import simulate_rolling
from arena.tape.simulator import simulate
from arena.tape_store.attachment import attach_tape
from arena.tape_store.overlap import Footprint
from seasons.rules import DAY
from tests.support.rows import make_entry, make_user
from tests.zorlek.site.organising.organising import T0, change, confirm, days, said, tool

pytestmark = pytest.mark.django_db


@pytest.fixture
def monday(opened):
    season = opened("class", slug="monday", name="Monday")
    attach_tape(season, days(0.1, 0.1))
    return season


@pytest.fixture
def twin(monday, opened, admin_client):
    """Another section, with the same tape and the same deadline."""
    season = opened("class", slug="twin", name="Twin")
    assert "has its tape" in confirm(admin_client, season, days(0.1, 0.1))
    return season


@pytest.mark.parametrize(
    ("preset", "days_ago", "use"),
    [("class", -3, "live"), ("class", 5, "live"), ("class", 0, "feedback"), ("practice", 0, "")],
)
def test_a_tape_that_one_season_would_publish_for_another_is_refused(
    monday, opened, admin_client, preset, days_ago, use
):
    other = opened(preset, days_ago)
    page = confirm(admin_client, other, days(0.3, first_ts=T0 + DAY), use=use)
    assert "tape of Monday" in page
    assert not other.tapes.exists()


def test_other_days_or_other_markets_do_not_overlap(monday, opened, admin_client):
    for slug, tape in (("a", days(0.1, first_ts=T0 + 2 * DAY)), ("b", days(0.1, market="snow"))):
        assert "has its tape" in confirm(admin_client, opened("practice", slug=slug), tape)


def test_other_markets_with_the_hidden_tapes_signal_are_refused(opened, admin_client):
    def with_signal(name, market):
        return replace(days(0.1, market=market), signals=signals_of([Signal(T0, name, 97_000)]))

    attach_tape(opened("class", name="Monday"), with_signal("btc", "btc-15m"))
    same, other = (opened("practice", slug=slug) for slug in "ab")
    assert "tape of Monday" in confirm(admin_client, same, with_signal("btc", "btc-hourly"))
    assert "has its tape" in confirm(admin_client, other, with_signal("eth", "eth-hourly"))


def test_simulated_tapes_overlap_only_if_they_share_a_day():
    one, two = (Footprint.of_source(simulate(2, seed=seed, pace=3600)) for seed in (1, 2))
    assert not one.overlaps(two)
    assert one.overlaps(replace(two, day_hashes=frozenset([min(one.day_hashes)])))


def test_no_part_of_the_sample_can_be_hidden(opened, admin_client):
    season, sample = opened("class"), open_tape(SAMPLE)
    with pytest.raises(CommandError, match="overlaps the sample"):
        call_command("attach_tape", "class", "sample")
    part = cut_tape(sample, start=sample.last_ts - 3_600)
    assert "overlaps the sample" in confirm(admin_client, season, part, use="live")


def test_a_feedback_tape_that_was_taken_back_cannot_be_hidden(opened, admin_client):
    season = opened("class")
    tape = attach_tape(season, days(0.1), "feedback")
    tool(admin_client, season, "replace", tape=tape.pk, reason="It was the wrong one.")
    form = admin_client.get(f"/admin/arena/tape/pending/{season.pending_tape.pk}/").context["form"]
    assert form["use"].value() == "feedback"
    assert "would not stay hidden" in confirm(admin_client, season, use="live")
    assert "has its feedback tape" in confirm(admin_client, season, use="feedback")


def test_an_extension_and_a_moved_date_are_checked_again(monday, twin, admin_client):
    later = twin.closes + timedelta(days=3)
    assert change(admin_client, twin, closes=later).status_code == 302
    asked = {"username": make_user("late").username, "until": later - timedelta(days=1)}
    assert "tape of Monday" in tool(admin_client, twin, "extend", **asked)
    assert not twin.admissions.exists()
    assert "tape of Monday" in said(change(admin_client, twin, window_closes=later))
    sooner = timezone.now() + timedelta(days=1)
    assert "tape of Twin" in said(change(admin_client, monday, window_closes=sooner))


def test_a_cancelled_seasons_tape_is_used_again_and_then_it_stays_cancelled(
    monday, opened, admin_client
):
    tool(admin_client, monday, "cancel", reason="Nobody came.")
    assert "has its tape" in confirm(admin_client, opened("practice"), days(0.1, 0.1))
    assert "tape of Practice" in tool(admin_client, monday, "restore", reason="They did.")
    assert monday.cancelled_at


def test_a_maintainer_entered_in_one_season_gets_the_tape_from_neither(
    monday, twin, admin_client, admin_user
):
    make_entry(monday, "Keeper", admin_user)
    tape = twin.tapes.get()
    for page in ("change/", "tape.parquet", "frames.jsonl.gz"):
        response = admin_client.get(f"/admin/arena/tape/{tape.pk}/{page}")
        assert (response.status_code, "entered in Monday" in response.text) == (403, True)
    assert "entered in Monday" in tool(admin_client, twin, "replace", tape=tape.pk, reason="Mine.")


def test_both_parts_of_a_split_tape_are_replaced_at_once(opened, admin_client):
    season, split = opened("class"), {"use": "split", "split_on": "2020-09-16"}
    confirm(admin_client, season, days(0.1, 0.1, 0.1, 0.1), **split)
    assert "Both tapes" in tool(admin_client, season, "replace", tape=0, reason="Too short.")
    earlier = split | {"split_on": "2020-09-15"}
    page = confirm(admin_client, season, days(*[0.01] * 40), **earlier)
    assert "would not stay hidden" in page
    assert "the hidden part has 20 days" in page
    assert "split on 2020-09-24 or before" in page
    assert "has its feedback tape" in confirm(admin_client, season, **split)


def test_a_pending_tape_is_known_by_all_its_markets_and_not_only_those_listed():
    tape = simulate_rolling(2)
    footprint = Footprint.of_pending(PendingTape(preview=preview_of(tape)))
    assert len(footprint.markets) == len(tape.markets) > LISTED_MARKETS

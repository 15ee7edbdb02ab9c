"""The check before an upgrade. `tests/released` tries it on a database that is not migrated."""

from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from arena.models import Run
from seasons.models import Season
from submissions.models import Entry, Version
from tests.arena.runs.support import DURING_WINDOW, going_live, trader
from tests.support.rows import make_season
from tests.support.versions import entered
from zorlek.lib import release
from zorlek.lib.errors import PlatformError, Refused
from zorlek.site.models import Upgrade
from zorlek.site.operations import upgrades

pytestmark = pytest.mark.django_db

BOT = """
class Bot:
    calls = 0

    def on_tick(self, state):
        self.calls += 1
        DEED
        return []
"""
BROKEN = BOT.replace("DEED", "state.removed_in_this_release")
FAILS_ONCE = BOT.replace("DEED", "1 / (self.calls - 9)")
IDLE = BOT.replace("DEED", "pass")


def running(now=DURING_WINDOW):
    return [version.name.split()[0] for version in upgrades.running_versions(now)]


@pytest.mark.sandbox
def test_a_release_with_no_migrations_is_checked_too(monkeypatch):
    going_live(BROKEN)
    upgrades.record(timezone.now())
    monkeypatch.setattr(release, "VERSION", "99.0")
    with pytest.raises(CommandError, match=r"99\.0 would break these bots: Ada in Season"):
        call_command("migrate", verbosity=0)
    assert not Upgrade.objects.filter(release="99.0").exists()


@pytest.mark.sandbox
def test_one_new_error_stops_the_upgrade_and_an_old_one_does_not():
    going_live(FAILS_ONCE)
    with pytest.raises(Refused, match="Ada"):
        upgrades.require_bots_survive(DURING_WINDOW)
    Version.objects.update(warnings=["The bot lost 1 of the trial's 601 calls."])
    assert upgrades.require_bots_survive(DURING_WINDOW) == 1


@pytest.mark.sandbox
def test_a_bot_that_stops_trading_stops_the_upgrade():
    going_live(IDLE)
    Version.objects.update(placed_orders=True)
    with pytest.raises(Refused, match="Ada"):
        upgrades.require_bots_survive(DURING_WINDOW)


@pytest.mark.sandbox
def test_a_missing_package_stops_the_upgrade_and_blames_no_bot():
    going_live(trader())
    Version.objects.update(package="packages/gone.zip")
    with pytest.raises(PlatformError, match="could not be tried, so nothing was migrated"):
        upgrades.require_bots_survive(DURING_WINDOW)


def test_a_version_that_waits_for_its_season_to_start_is_tried():
    entered(make_season(), "Ada", trader())
    assert running() == ["Ada"]


def test_a_run_that_is_behind_is_tried_after_the_close_and_an_ended_one_is_not():
    ada, bo, cy = going_live(trader(), trader(), trader())
    for run, status in ((ada, "paused"), (bo, "finished"), (cy, "disqualified")):
        Run.objects.filter(pk=run.pk).update(status=status)
    assert running() == running(ada.entry.season.closes + timedelta(1)) == ["Ada"]


def test_a_practice_bot_with_nothing_left_to_run_is_not_tried():
    entered(make_season(feed="practice"), "Ada", trader())
    assert running() == []


@pytest.mark.parametrize(("model", "field"), [(Season, "cancelled_at"), (Entry, "withdrawn_at")])
def test_a_bot_that_has_left_is_not_tried(model, field):
    going_live(trader())
    model.objects.update(**{field: DURING_WINDOW})
    assert running() == []

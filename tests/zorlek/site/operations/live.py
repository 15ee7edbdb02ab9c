"""A live season for the status checks to read."""

from datetime import timedelta

from arena.models import Run, Tape
from submissions.models import Version
from tests.support.rows import make_entry, make_season
from zorlek.site.operations import machines
from zorlek.site.operations.clusters import report_alive
from zorlek.site.supervisor import CLUSTERS


class Live:
    """A season an hour into its live phase, with one run, and all of it in good health."""

    def __init__(self):
        self.season = make_season("spring")
        self.now = self.season.live_starts + timedelta(hours=1)
        first_ts, last_ts = (
            int(t.timestamp()) for t in (self.season.live_starts, self.season.closes)
        )
        self.tape = Tape.objects.create(
            season=self.season, first_ts=first_ts, last_ts=last_ts - 1, sealed_ts=first_ts - 1
        )
        self.run = self.add_run("<b>Dip</b>")
        self.wait(0)
        machines.report_this_machine(self.now)

    def add_run(self, name):
        entry, at = make_entry(self.season, name), self.season.window_opens
        version = Version.objects.create(
            entry=entry, uploaded_by=entry.bot.owner, received_at=at, status="accepted"
        )
        return Run.objects.create(
            entry=entry, version=version, tape=self.tape, seed=1, created_at=at, status="running"
        )

    def wait(self, seconds, *, feed=True, runs=True, workers=CLUSTERS):
        """Time passes, and the parts that are working keep up."""
        self.now += timedelta(seconds=seconds)
        sealed_ts = int(self.now.timestamp()) - 5
        if feed:
            Tape.objects.update(heard_at=self.now, sealed_ts=sealed_ts)
        if feed and runs:
            Run.objects.update(advanced_at=self.now, reached_ts=sealed_ts - 10)
        for name in workers:
            report_alive(name, self.now)

"""A real host in a thread, and a tape that the test seals."""

from arena.models import Run, Tape
from arena.runs.host.service import Host
from tests.support.threads import in_background
from tests.support.waiting import wait_for


def seal_to(ts, runs):
    Tape.objects.update(sealed_ts=ts)
    there = Run.objects.filter(pk__in=[run.pk for run in runs], reached_ts=ts)
    wait_for(lambda: there.count() == len(runs), f"the runs to reach {ts}")


def hosting():
    return in_background(Host().run)

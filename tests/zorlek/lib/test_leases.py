from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import connection, transaction

from arena.models import Tape
from tests.support.postgres import at_once
from tests.support.rows import OPENS, make_season
from tests.support.waiting import wait_for
from zorlek.lib.leases import Heartbeat, LeaseLost, claim

TERM = timedelta(seconds=30)


@pytest.fixture
def tape(on_postgres):
    return Tape.objects.create(season=make_season(), first_ts=0, last_ts=9, sealed_ts=9)


def test_one_of_many_rivals_gets_the_lease(tape):
    results = at_once(*[lambda: claim(Tape.objects.all(), tape.pk, OPENS, TERM)] * 8)
    assert results.count(None) == 7
    assert Tape.objects.get().attempt == 1


def test_a_rival_that_waited_for_the_row_loses_though_the_filter_joins_another_table(tape):
    def take():
        return claim(Tape.objects.filter(season__cancelled_at=None), tape.pk, OPENS, TERM)

    def rival():
        with closing(connection):
            return take()

    def someone_waits():
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT 1 FROM pg_locks WHERE NOT granted"
                " AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
            )
            return cursor.fetchone()

    with ThreadPoolExecutor() as pool, transaction.atomic():
        first, second = take(), pool.submit(rival)
        wait_for(someone_waits, "the rival")
    assert second.result() is None
    first.renew(OPENS)


def test_an_expired_lease_passes_on_and_its_first_holder_can_write_no_more(tape):
    first = claim(Tape.objects.all(), tape.pk, OPENS, TERM)
    assert claim(Tape.objects.all(), tape.pk, OPENS + TERM / 2, TERM) is None
    second = claim(Tape.objects.all(), tape.pk, OPENS + TERM, TERM)
    second.write(sealed_ts=5)
    with pytest.raises(LeaseLost):
        first.write(sealed_ts=7)
    assert Tape.objects.get().sealed_ts == 5


def test_a_heartbeat_renews_once_a_third_of_the_term_and_notices_a_takeover(tape):
    heartbeat = Heartbeat(claim(Tape.objects.all(), tape.pk, OPENS, TERM))
    for seconds, until in ((0, 30), (9, 30), (10, 40), (19, 40)):
        heartbeat.beat(OPENS + timedelta(seconds=seconds))
        assert Tape.objects.get().lease_until == OPENS + timedelta(seconds=until)
    claim(Tape.objects.all(), tape.pk, OPENS + 2 * TERM, TERM)
    with pytest.raises(LeaseLost):
        heartbeat.beat(OPENS + 2 * TERM)


def test_a_heartbeat_renews_in_the_background(tape):
    lease = claim(Tape.objects.all(), tape.pk, OPENS, TERM)
    with Heartbeat(lease, every=timedelta(milliseconds=10)).in_background():
        wait_for(lambda: Tape.objects.get().lease_until != OPENS + TERM, "a renewal")

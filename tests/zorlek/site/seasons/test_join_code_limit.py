from datetime import UTC, datetime, timedelta
from functools import partial

from django.test import Client

from tests.support.postgres import at_once
from tests.support.rows import make_season, make_user
from zorlek.site.jobs.timetable import tidy_up

NOON = datetime(2027, 1, 4, 12, tzinfo=UTC)


def guess(client, code):
    return client.post("/seasons/class/join/", {"code": code})


def student(name="ada"):
    client = Client()
    client.force_login(make_user(name))
    return client


def test_parallel_guesses_get_exactly_the_limit(on_postgres, time_machine):
    time_machine.move_to(NOON, tick=False)
    make_season(slug="class", opens=NOON, join_code="1234")
    clients = [Client() for _ in range(16)]
    cookies = student().cookies
    for client in clients:
        client.cookies = cookies
    pages = at_once(*(partial(guess, client, "0000") for client in clients))
    assert sum("not the join code" in page.text for page in pages) == 10
    assert sum("Too many wrong codes" in page.text for page in pages) == 6


def test_ten_wrong_codes_block_one_person_for_ten_minutes(db, time_machine):
    time_machine.move_to(NOON, tick=False)
    make_season(slug="class", opens=NOON, join_code="1234")
    client = student()
    for code in range(10):
        guess(client, code)
    time_machine.shift(timedelta(minutes=9))
    tidy_up()
    assert "Too many wrong codes" in guess(client, "1234").text
    assert guess(student("bo"), "1234").status_code == 302
    time_machine.shift(timedelta(minutes=1))
    assert guess(client, "1234").status_code == 302


def test_a_right_code_does_not_count(db, time_machine):
    time_machine.move_to(NOON, tick=False)
    make_season(slug="class", opens=NOON, join_code="1234")
    make_season(slug="other", opens=NOON, join_code="5678")
    client = student()
    for code in range(9):
        guess(client, code)
    client.post("/seasons/other/join/", {"code": "5678"})
    assert guess(client, "1234").status_code == 302

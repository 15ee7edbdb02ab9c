import time
from email.utils import formatdate

import pytest

from tests.support.polymarket_history import History
from zorlek.lib.http import RequestRefused, RetryPolicy, Unavailable, ask_json, http_client


def pauses_after(answers):
    """The pauses taken against a service that first gives these answers, and the final fault."""
    pauses, answers = [], iter(answers)
    policy = RetryPolicy(attempts=5, first_pause=1, longest_pause=6, sleep=pauses.append)
    with History() as venue, http_client(headers={"User-Agent": "test"}) as client:
        venue.interrupt = lambda *_: next(answers, None)
        try:
            policy.call(lambda: ask_json(client, "GET", f"{venue.addresses[0]}/markets/keyset"))
        except (RequestRefused, Unavailable) as error:
            return pauses, type(error)
    return pauses, None


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([(500, {})] * 9, ([1, 2, 4, 6], Unavailable)),
        ([(429, {"Retry-After": 5}), (503, {"Retry-After": "soon"})], ([5, 2], None)),
        ([(429, {"Retry-After": 7})], ([], Unavailable)),
        ([(404, {})], ([], RequestRefused)),
    ],
)
def test_pauses_double_to_a_cap_and_honour_retry_after(answers, expected):
    assert pauses_after(answers) == expected


def test_retry_after_may_be_a_date():
    answer = (429, {"Retry-After": formatdate(time.time() + 3_600, usegmt=True)})
    assert pauses_after([answer]) == ([], Unavailable)

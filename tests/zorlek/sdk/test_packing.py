"""`packing.pyx` against its Python source."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import zorlek.sdk
from zorlek.sdk import Order, Tick, packing
from zorlek.sdk.wire import ROW

PACKING = SimpleNamespace(**runpy.run_path(Path(zorlek.sdk.__file__).with_name("packing.py")))

PLAIN = (
    st.sampled_from([None, True, False, -0.0, "", "yes"])
    | st.floats(0, 1)
    | st.integers(0, 10**9)
    | st.text(st.characters(codec="ascii", min_codepoint=31), max_size=8)
)
ANY = PLAIN | st.floats() | st.integers() | st.text() | st.just("x" * 9_000) | st.lists(PLAIN)


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except ValueError as error:
        return str(error)


@pytest.mark.parametrize("fields", [PLAIN, ANY], ids=["plain", "any"])
@given(data=st.data())
def test_orders_are_encoded_alike(fields, data):
    drawn = data.draw(st.lists(st.lists(fields, max_size=12), max_size=3))
    orders = [tuple.__new__(Order, each) for each in drawn]
    assert outcome(packing.json_of, orders) == outcome(PACKING.json_of, orders)


def test_orders_are_encoded_alike_at_any_length_and_price():
    for length in range(16_250, 16_400):
        orders = [Order.buy("m" * length, 1, 0.5)]
        assert packing.json_of(orders) == PACKING.json_of(orders)
    orders = [[Order.buy("m", 1, 1 - step / 10_000)] for step in range(10_001)] * 2
    assert [*map(packing.json_of, orders)] == [*map(PACKING.json_of, orders)]


@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 1, 2**40]),
            st.integers(0, 2),
            st.integers(0, 3),
            *[st.floats(allow_nan=False)] * 7,
        )
    )
)
def test_rows_become_the_same_ticks(rows):
    packed, ids = b"".join(ROW.pack(*row) for row in rows), dict(enumerate("abc"))
    ticks, expected = {}, {}
    packing.apply_rows(ticks, packed, ids)
    PACKING.apply_rows(expected, packed, ids)
    assert repr(ticks) == repr(expected)
    assert all(type(tick) is Tick for tick in ticks.values())

from datetime import timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
from django.core.paginator import Paginator
from django.template import engines
from hypothesis import given
from hypothesis import strategies as st

from tests.support.rows import OPENS
from zorlek.lib import figures
from zorlek.reports.templatetags.times import relative


def render(source, request=None, **context):
    return engines["django"].from_string(source).render(context, request)


@pytest.mark.parametrize(
    ("filters", "value", "shown"),
    [
        ("money", 1_234_565_000, "1,234.57"),
        ("signed_money", 1_000_000, "+1.00"),
        ("signed_money", -1, "0.00"),
        ("signed_money:6", -1, "\N{MINUS SIGN}0.000001"),
        ("price", 523_000, "0.5230"),
        ("percent:2", Fraction(1, 400), "0.25%"),
        ("number", 1e30, "1" + ",000" * 10),
        ("number", float("nan"), figures.MISSING),
        ("money", None, figures.MISSING),
        ("tone", -0.1, "loss"),
    ],
)
def test_figures_read_as_people_write_them(filters, value, shown):
    assert render(f"{{{{ value|{filters} }}}}", value=value) == shown


@given(st.integers(0, 2**70))
def test_no_millionth_is_lost_in_print(millionths):
    assert Decimal(figures.money(millionths, 6).replace(",", "")).scaleb(6) == millionths


@pytest.mark.parametrize(
    ("seconds", "shown"),
    [(90_000, "in 1 d 1 h"), (3_660, "in 1 h 1 min"), (61, "in 1 min 1 s"), (-120, "2 min ago")],
)
def test_countdowns(seconds, shown):
    assert relative(OPENS + timedelta(seconds=seconds), OPENS) == shown


def test_paging_keeps_the_query_and_sorting_goes_back_to_the_first_page(rf):
    request, page = rf.get("/", {"q": '"><b>', "page": "2"}), Paginator(range(99), 10).page(2)
    assert 'href="?q=%22%3E%3Cb%3E&amp;page=3"' in render("{% pager page %}", request, page=page)
    header = render('{% sort_header "score" "Score" "-score" %}', request)
    assert 'aria-sort="descending"><a href="?q=%22%3E%3Cb%3E&amp;sort=score"' in header


def test_a_chart_reads_without_javascript_and_keeps_labels_as_text():
    series = [{"label": "</script><b>", "values": [1.0, None, 3.0]}]
    html = render('{% chart spec "Equity" %}', spec={"x": [0, 5, 10], "series": series})
    assert 'points="0,200"' in html  # the line breaks at the missing value
    assert 'points="1000,0"' in html
    assert "Equity: between 1 and 3" in html
    assert "<b>" not in html


@pytest.mark.parametrize(
    ("values", "drawn"), [([1, 3, 2], "0,100 1,0 2,50"), ([5, 5], "0,50 1,50")]
)
def test_a_sparkline_fills_its_box(values, drawn):
    assert f'points="{drawn}"' in render("{% sparkline values %}", values=values)


@pytest.mark.parametrize(
    ("seconds", "shown"),
    [
        (1, "1 second"),
        (90, "1.5 minutes"),
        (3_600, "1 hour"),
        (86_399, "1 day"),
        (3e6, "34.7 days"),
    ],
)
def test_a_length_of_time_takes_a_unit_that_shows_it(seconds, shown):
    assert figures.days(seconds / 86_400) == shown

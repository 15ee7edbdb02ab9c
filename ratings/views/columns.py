"""The boards' columns, and the tables that show them.

A `Column` in a `Listing` gets its place on the page, its `?sort=`, its CSV columns and its API
fields from that one declaration.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from django.template import Template

from ratings.models import Board, Slice, Standing
from seasons.models import Season

Status = Standing.Status


@dataclass(frozen=True)
class Column:
    label: str | Callable[[Season, Slice], str]
    cell: str  # template text, in which `row` is the Standing
    fields: tuple[str, ...] = ()  # the Standing fields that it adds to the CSV and the API
    sort: str = ""  # its ?sort= value; empty if it cannot be sorted
    order_by: str = ""  # what it sorts on, if not its first field
    ascending: bool = False  # the first click puts the lowest on top
    text: bool = False  # aligned left, and not as a number
    wide: bool = False  # hidden on phones
    classes: str = ""  # more CSS classes for the cell, as template text
    row_header: bool = False
    money: bool = False  # stored in millionths; the CSV has whole units
    in_api: bool = True
    description: str = ""  # of its fields, in the API reference

    @property
    def html(self) -> str:
        tag, scope = ("th", ' scope="row"') if self.row_header else ("td", "")
        classes = ("" if self.text else "num", self.classes, "wide-only" if self.wide else "")
        return f'<{tag}{scope} class="{" ".join(filter(None, classes))}">{self.cell}</{tag}>'

    def heading(self, season: Season, period: Slice) -> str:
        return self.label if isinstance(self.label, str) else self.label(season, period)


@dataclass(frozen=True)
class Listing:
    """One page: the rows of a board that have one of `statuses`."""

    name: str  # of its URL and its template
    title: str
    board: Board
    statuses: tuple[str, ...]
    columns: tuple[Column, ...]  # from left to right
    default_sort: str = "rank"

    @cached_property
    def sorts(self) -> dict[str, str]:
        return {each.sort: each.order_by or each.fields[0] for each in self.columns if each.sort}

    @cached_property
    def row_template(self) -> Template:
        return Template("{% load ratings %}" + "".join(column.html for column in self.columns))


# Cells that are used twice, or are too long to read in place.
_RANK = '<span class="rank rank-{{ row.rank }}">{{ row.rank|default:"\N{EN DASH}" }}</span>'
_LINK = (
    '<a href="{{ row.entry.bot.get_absolute_url }}?season={{ season.slug }}">'
    "{{ row.entry.bot.name }}</a>"
)
_TAGS = '{% include "ratings/parts/tags.html" %}'
_PROGRESS = '{% include "ratings/boards/progress.html" %}'
_RANGE = "{{ row.rating_range.0|rating }}\N{EN DASH}{{ row.rating_range.1|rating }}"
_RANK_RANGE = (
    "{% if row.luck_best %}{{ row.luck_best }}{% if row.luck_worst != row.luck_best %}"
    "\N{EN DASH}{{ row.luck_worst }}{% endif %}{% else %}\N{EN DASH}{% endif %}"
)
_RANK_RANGE_ON_PHONES = (
    '{% if row.luck_best %}<small class="narrow-only muted">'
    "{{ row.luck_best }}\N{EN DASH}{{ row.luck_worst }}</small>{% endif %}"
)
_RATING = '<b>{{ row.rating|rating }}</b><small class="narrow-only muted">' + _RANGE + "</small>"

RANK = Column("Rank", _RANK, sort="rank", order_by="position", ascending=True, classes="place")
BOT = Column(
    "Bot",
    _LINK + "{% if row.title or row.reason or row.status == 'baseline' %}" + _TAGS + "{% endif %}",
    sort="bot",
    order_by="entry__bot__slug",
    text=True,
    classes="bot",
    row_header=True,
)
TREND = Column("Trend", "{% sparkline row.spark %}", text=True, wide=True, classes="trend")
RETURN = Column(
    lambda season, _: "Return at midnight" if season.has_live_feed else "Return",
    # The trend starts with the starting cash, and gains a point at the first close.
    "{% if row.spark.1 is None %}\N{EN DASH}{% else %}{{ row.total_return|signed_percent:2 }}"
    "{% endif %}",
    ("total_return",),
    "return",
    classes="{{ row.total_return|tone }}",
)
LUCK = Column(
    "Luck",
    '{% include "ratings/boards/luck.html" %}',
    ("luck_t", "luck_events", "luck_tries", "luck_chance", "luck_verdict"),
    text=True,
    wide=True,
    description="The luck figure, among the board's entries. It changes no rank.",
)
RANGE = Column("Range", _RANGE, ("rd", "volatility"), wide=True, classes="muted")
RECORD = Column(
    "Won, drawn, lost",
    "{{ row.wins|number }} · {{ row.draws|number }} · {{ row.losses|number }}",
    ("wins", "draws", "losses"),
    wide=True,
)

COMPOSITE = Listing(
    "composite",
    "Composite",
    Board.COMPOSITE,
    (Status.RANKED, Status.BASELINE),
    (
        replace(RANK, cell=_RANK + _RANK_RANGE_ON_PHONES),
        Column(
            "Rank range",
            _RANK_RANGE,
            ("luck_best", "luck_worst"),
            wide=True,
            classes="place muted",
            in_api=False,
        ),
        BOT,
        Column("Score", "<b>{{ row.score|number:2 }}</b>", ("score",), "score"),
        RETURN,
        Column("Sharpe", "{{ row.plain_sharpe|number:2 }}", ("plain_sharpe",), "sharpe", wide=True),
        Column(
            "Drawdown",
            "{{ row.drawdown|percent }}",
            ("drawdown",),
            "drawdown",
            ascending=True,
            wide=True,
        ),
        Column("Win rate", "{{ row.win_rate|percent:0 }}", ("win_rate",), "wins", wide=True),
        LUCK,
        replace(TREND, label="Equity"),
    ),
)
UNRANKED = Listing(
    "unranked",
    "Unranked",
    Board.COMPOSITE,
    (Status.UNRANKED, Status.DISQUALIFIED),
    (
        BOT,
        Column("Trading days", _PROGRESS, sort="days", order_by="progress"),
        Column("Score", "{{ row.score|number:2 }}", ("score",), "score"),
        replace(RETURN, wide=True),
        replace(TREND, label="Equity"),
    ),
    default_sort="-days",
)
PNL = Listing(
    "pnl",
    "PnL",
    Board.PNL,
    (Status.RANKED, Status.BASELINE),
    (
        RANK,
        BOT,
        Column(
            "PnL",
            "<b>{{ row.pnl|signed_money }}</b>",
            ("pnl",),
            "pnl",
            classes="{{ row.pnl|tone }}",
            money=True,
        ),
        Column("Value", "{{ row.value|money }}", ("value",), "value", wide=True, money=True),
        Column(
            lambda season, _: "Matches" if season.traits.has_matches else "Trading days",
            "{{ row.progress|number }}",
            sort="progress",
            order_by="progress",
            wide=True,
        ),
        replace(
            TREND,
            label=lambda _, period: "This season" if period == Slice.ALL else "Trend",
            wide=False,
        ),
    ),
)
PNL_UNRANKED = Listing(
    "pnl-unranked",
    "PnL of bots with no rank",
    Board.PNL,
    (Status.UNRANKED, Status.PROVISIONAL, Status.DISQUALIFIED),
    (
        *PNL.columns[1:4],
        replace(PNL.columns[4], cell=_PROGRESS),
        PNL.columns[5],
    ),
    default_sort="-pnl",
)
RATING = Listing(
    "rating",
    "Rating",
    Board.RATING,
    (Status.RANKED, Status.BASELINE),
    (
        RANK,
        BOT,
        Column(
            "Division",
            "{% emblem row.division %} {{ row.division|capfirst }}",
            ("division",),
            text=True,
            wide=True,
            classes="nowrap",
        ),
        Column("Rating", _RATING, ("rating",), "rating"),
        replace(RANGE, sort="range", ascending=True),
        Column(
            "Change",
            "{{ row.change|signed:1 }}",
            ("change",),
            "change",
            classes="{{ row.change|tone }}",
            description="Of the rating, in the last rated day.",
        ),
        replace(RECORD, sort="matches", order_by="progress"),
        TREND,
    ),
)
PROVISIONAL = Listing(
    "provisional",
    "Provisional",
    Board.RATING,
    (Status.PROVISIONAL, Status.DISQUALIFIED),
    (
        replace(BOT, cell=_LINK + _TAGS),
        Column("Matches", _PROGRESS, sort="matches", order_by="progress"),
        Column("Rating", "{{ row.rating|rating }}", ("rating",), "rating"),
        RANGE,
        RECORD,
    ),
    default_sort="-matches",
)
LISTINGS = (COMPOSITE, UNRANKED, PNL, PNL_UNRANKED, RATING, PROVISIONAL)


def exported_fields(*boards: str) -> dict[str, Column]:
    """The fields of these boards' columns, in the order in which `Standing` declares them."""
    columns = (column for each in LISTINGS if each.board in boards for column in each.columns)
    by_field = {name: column for column in columns for name in column.fields}
    order = [field.name for field in Standing._meta.fields]
    return {name: by_field[name] for name in sorted(by_field, key=order.index)}

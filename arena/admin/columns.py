"""List columns for the seconds and millionths that rows are stored in."""

from collections.abc import Callable
from datetime import UTC, datetime

from django.contrib import admin
from django.db.models import Model

from seasons.rules import ONE


def moment(field: str, label: str = "Second (UTC)") -> Callable[[Model], str]:
    @admin.display(description=label, ordering=field)
    def column(row: Model) -> str:
        ts = getattr(row, field)
        return "-" if ts is None else f"{datetime.fromtimestamp(ts, UTC):%F %T}"

    column.__name__ = f"{field}_shown"
    return column


def amount(field: str) -> Callable[[Model], str]:
    @admin.display(description=field, ordering=field)
    def column(row: Model) -> str:
        return f"{getattr(row, field) / ONE:,.2f}"

    column.__name__ = f"{field}_shown"
    return column

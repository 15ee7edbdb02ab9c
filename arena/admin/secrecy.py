"""Admin pages whose rows give a hidden tape away."""

from functools import reduce
from typing import Any, ClassVar

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from submissions import access_log
from zorlek.lib.admin import ReadOnly
from zorlek.lib.web import signed_in


class OfTape(ReadOnly):
    """An entrant finds no rows of a hidden tape here. Anyone else who opens one is logged."""

    season_path: ClassVar[str] = "season"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        hidden = access_log.hidden_from(signed_in(request), timezone.now())
        return super().get_queryset(request).exclude(**{f"{self.season_path}__in": hidden})

    def look(self, row: Any, user: User) -> None:
        season = reduce(getattr, self.season_path.split("__"), row)
        detail = f"{self.opts.verbose_name} {row.pk}".capitalize()
        access_log.look_at_tape(season, user, detail, timezone.now())

from datetime import datetime
from typing import Any

from django.contrib import admin

from ratings.appeals import cases
from ratings.appeals.admin.desk import Desk
from ratings.appeals.admin.rulings import RULINGS, private_evidence
from ratings.appeals.models import Audit


@admin.register(Audit)
class AuditAdmin(Desk):
    template = "admin/appeals/case.html"
    offers = RULINGS
    list_display = ("__str__", "status", "appeal", "queued_at", "finished_at", "failure")
    list_filter = ("status", "entry__season")
    list_select_related = ("entry__bot", "entry__season", "appeal__entry__bot")
    search_fields = ("entry__bot__name",)
    ordering = ("-pk",)

    def describe(self, row: Audit, now: datetime) -> dict[str, Any]:
        return cases.evidence(row.entry, now) | private_evidence(row.entry) | {"audit": row}

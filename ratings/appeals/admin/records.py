"""The append-only record, to look things up in."""

from django.contrib import admin

from ratings.appeals.models import Decision, Payout, PayoutAddress
from submissions.admin.read_only import ReadOnly


class OfEntry(ReadOnly):
    list_filter = ("entry__season",)
    list_select_related = ("entry__bot", "entry__season")
    search_fields = ("entry__bot__name",)


@admin.register(Decision)
class DecisionAdmin(OfEntry):
    list_display = ("decided_at", "entry", "kind", "by", "reason")


@admin.register(Payout)
class PayoutAdmin(OfEntry):
    list_display = ("entry", "rank", "usdc", "paid_to", "tx_hash", "recorded_at")


@admin.register(PayoutAddress)
class PayoutAddressAdmin(OfEntry):
    list_display = ("entry", "address", "set_by", "set_at")

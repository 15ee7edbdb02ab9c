"""Results are evidence: a maintainer can read them and hide what bots said, and no more."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from arena.admin.columns import amount, moment
from arena.models import ChatLine, Flow, Trade, Valuation
from submissions.admin.read_only import ReadOnly


@admin.register(Trade)
class TradeAdmin(ReadOnly):
    list_display = (
        "source_key",
        moment("ts"),
        "kind",
        "entry",
        "counterparty",
        "message",
        "voided",
    )
    list_filter = ("season", "kind", "message_hidden", ("voided_at", admin.EmptyFieldListFilter))
    list_select_related = (
        "entry__bot",
        "entry__season",
        "counterparty__bot",
        "counterparty__season",
    )
    search_fields = ("source_key", "entry__bot__name", "counterparty__bot__name", "message")
    ordering = ("-pk",)
    actions = ("hide_messages", "show_messages")

    @admin.display(boolean=True)
    def voided(self, trade: Trade) -> bool:
        return trade.voided_at is not None

    @admin.action(description="Hide the messages of the selected trades", permissions=["operate"])
    def hide_messages(self, request: HttpRequest, trades: QuerySet[Trade]) -> None:
        self.act(
            request, trades, lambda rows: rows.update(message_hidden=True), "Hid the message of"
        )

    @admin.action(description="Show the messages of the selected trades", permissions=["operate"])
    def show_messages(self, request: HttpRequest, trades: QuerySet[Trade]) -> None:
        self.act(
            request, trades, lambda rows: rows.update(message_hidden=False), "Showed the message of"
        )


@admin.register(ChatLine)
class ChatLineAdmin(ReadOnly):
    list_display = ("text", "entry", moment("ts"), "hidden")
    list_filter = ("season", "hidden")
    list_select_related = ("entry__bot", "entry__season")
    search_fields = ("text", "entry__bot__name")
    ordering = ("-pk",)
    actions = ("hide", "show")

    @admin.action(description="Hide the selected lines", permissions=["operate"])
    def hide(self, request: HttpRequest, lines: QuerySet[ChatLine]) -> None:
        self.act(request, lines, lambda rows: rows.update(hidden=True), "Hid")

    @admin.action(description="Show the selected lines", permissions=["operate"])
    def show(self, request: HttpRequest, lines: QuerySet[ChatLine]) -> None:
        self.act(request, lines, lambda rows: rows.update(hidden=False), "Showed")


@admin.register(Valuation)
class ValuationAdmin(ReadOnly):
    list_display = (moment("ts"), "entry", amount("value"))
    list_filter = ("entry__season",)
    list_select_related = ("entry__bot", "entry__season")
    search_fields = ("entry__bot__name",)
    ordering = ("-pk",)


@admin.register(Flow)
class FlowAdmin(ReadOnly):
    list_display = ("source_key", moment("ts"), "entry", "kind", amount("value"))
    list_filter = ("season", "kind")
    list_select_related = ("entry__bot", "entry__season")
    search_fields = ("source_key", "entry__bot__name")
    ordering = ("-pk",)

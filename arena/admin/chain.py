"""Admin pages for chain seasons. The ledger is read-only, apart from settling its mismatches."""

from fractions import Fraction

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from arena.admin.columns import amount, moment
from arena.algorand.ledger.reconciliation import adopt
from arena.models import (
    AwardToken,
    ChainOffer,
    Holding,
    Ledger,
    Mismatch,
    Pool,
    Price,
    TransactionGroup,
    Wallet,
)
from submissions.admin.records import OfEntry
from zorlek.lib.admin import HidesText, ReadOnly
from zorlek.lib.web import signed_in

WALLET_SEARCH = ("wallet__entry__bot__name", "wallet__entry__address")


@admin.register(Ledger)
class LedgerAdmin(ReadOnly):
    list_display = ("season", "round", moment("ts"), "advanced_at", "finished", "problem")
    list_filter = ("finished",)
    exclude = ("reserves",)


@admin.register(ChainOffer)
class ChainOfferAdmin(HidesText):
    list_display = ("__str__", "maker", "status", "created_at", "message", "message_hidden")
    list_filter = ("season", "status", "message_hidden")
    list_select_related = ("maker__bot", "maker__season")
    search_fields = ("message", "maker__bot__name")
    exclude = ("group",)
    hidden_field = "message_hidden"


class HoldingInline(admin.TabularInline):
    model = Holding


@admin.register(Wallet)
class WalletAdmin(OfEntry):
    list_display = ("entry", "__str__", "opening_round", "reconciled_at")
    search_fields = ("entry__bot__name", "entry__address")
    readonly_fields = ("signed_text",)
    exclude = ("challenge",)
    inlines = (HoldingInline,)

    def signed_text(self, wallet: Wallet) -> str:
        return wallet.challenge.message


@admin.register(Mismatch)
class MismatchAdmin(ReadOnly):
    list_display = ("wallet__entry", "round", "chain_minus_ledger", "found_at", "outcome")
    list_filter = (("closed_at", admin.EmptyFieldListFilter), "wallet__entry__season")
    list_select_related = ("wallet__entry__bot", "wallet__entry__season", "adopted_by")
    search_fields = WALLET_SEARCH
    actions = ("adopt_balances",)

    def chain_minus_ledger(self, mismatch: Mismatch) -> str:
        differences = mismatch.difference.items()
        return ", ".join(f"{int(amount):+,} of asset {asset}" for asset, amount in differences)

    def outcome(self, mismatch: Mismatch) -> str:
        if mismatch.corrected_ts:
            return f"Corrected for {mismatch.adopted_by}"
        if mismatch.closed_at:
            return "No longer seen"
        return "To be corrected at the next mark" if mismatch.adopted_by else "Open"

    @admin.action(description="Adopt the chain's balances, as a flow", permissions=["operate"])
    def adopt_balances(self, request: HttpRequest, mismatches: QuerySet[Mismatch]) -> None:
        by = signed_in(request)
        self.apply_action(
            request, mismatches, lambda rows: adopt(rows, by), "Adopted the balances of"
        )


@admin.register(TransactionGroup)
class TransactionGroupAdmin(ReadOnly):
    list_display = ("key", "wallet__entry", "round", moment("ts"), "kind")
    list_filter = ("wallet__entry__season",)
    list_select_related = ("wallet__entry__bot", "wallet__entry__season")
    search_fields = ("=key", *WALLET_SEARCH)


@admin.register(Price)
class PriceAdmin(ReadOnly):
    list_display = ("asset_id", moment("from_ts"), "in_algo", amount("depth"), "source", "jumped")
    list_filter = ("season", "jumped", "latest")
    search_fields = ("=asset_id",)

    @admin.display(description="In ALGO")
    def in_algo(self, price: Price) -> str:
        return f"{float(Fraction(price.mid)):.6g}" if price.mid else "Unpriced"


@admin.register(Pool)
class PoolAdmin(ReadOnly):
    list_display = ("address", "network", "dex", "app", "asset_a", "asset_b", "token")
    list_filter = ("network", "dex")
    search_fields = ("address", "=asset_a", "=asset_b", "=token")


@admin.register(AwardToken)
class AwardTokenAdmin(ReadOnly):
    list_display = ("award", "network", "asset_id", "holder")
    exclude = ("creation",)

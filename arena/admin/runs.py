"""Admin pages for runs and their results. Results are read-only, apart from hiding bots' text."""

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from arena.admin.columns import amount, moment
from arena.admin.secrecy import OfTape
from arena.models import ChatLine, Flow, Run, ShakedownReplay, Trade, Valuation
from arena.runs import controls, progress
from submissions.access_log import check_and_log_source_access
from submissions.admin.records import OfEntry
from zorlek.lib.admin import HidesText, ReadOnly


class HeldUp(admin.SimpleListFilter):
    title = "our own faults"
    parameter_name = "held_up"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [("yes", "Held up by one")]

    def queryset(self, request: HttpRequest, runs: QuerySet[Run]) -> QuerySet[Run]:
        return runs.filter(status__in=Run.UNFINISHED).exclude(failure="") if self.value() else runs


@admin.register(Run)
class RunAdmin(OfTape):
    season_path = "tape__season"
    list_display = (
        *("id", "bot", "tape", "status", "counts", moment("reached_ts", "Reached (UTC)"), "lag"),
        *("lost", amount("equity"), "held_by", "failure"),
    )
    list_display_links = ("id", "bot")
    list_filter = ("status", HeldUp, "tape__season", "tape__stage", "counts")
    list_select_related = ("entry__bot", "tape__season")
    search_fields = ("entry__bot__name", "version__sha256", "journal_hash")
    actions = ("retry", "pause", "resume")
    # The seed is left out: it is secret until the close.
    fieldsets = (
        (None, {"fields": ("entry", "version", "tape", "desk", "counts", "created_at")}),
        ("Verdict", {"fields": ("status", "reason", "problems", "stopped_by")}),
        ("Progress", {"fields": ("lag", "advanced_at", "held_by", "attempt", "failure")}),
        ("Results", {"fields": ("calls", "lost", "fills", "rejections", "trading_days")}),
        ("Replay", {"fields": ("journal_hash", "cpu", "cpu_seconds", "build_cpu_seconds")}),
        ("Recovery", {"fields": ("latest_checkpoint", "restores", "waited_seconds")}),
        ("Private to its team", {"fields": ("log",), "classes": ("collapse",)}),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return super().get_queryset(request).defer("log")

    def check_and_log_view(self, row: Run, user: User) -> None:
        check_and_log_source_access(row.entry, user, f"The log of run {row.pk}", timezone.now())
        super().check_and_log_view(row, user)

    @admin.display(ordering="entry__bot__name")
    def bot(self, run: Run) -> str:
        return run.entry.bot.name

    @admin.display(description="Behind the tape")
    def lag(self, run: Run) -> str | None:
        return f"{progress.lag(run):,} s" if run.status in Run.UNFINISHED else None

    @admin.display(description="Latest checkpoint")
    def latest_checkpoint(self, run: Run) -> str:
        checkpoint = run.checkpoints.first()
        if checkpoint is None:
            return "None"
        behind = (run.reached_ts or 0) - checkpoint.ts
        holds = "with the bot." if checkpoint.has_bot else f"without the bot. {checkpoint.problem}"
        return f"{behind:,} s of tape back, {checkpoint.size // 1000:,} kB, {holds}"

    @admin.display(ordering="lease_owner")
    def held_by(self, run: Run) -> str | None:
        return run.lease_owner or None

    @admin.action(description="Retry the selected runs now", permissions=["operate"])
    def retry(self, request: HttpRequest, runs: QuerySet[Run]) -> None:
        self.apply_action(request, runs, controls.retry, "Retried")

    @admin.action(description="Pause the selected runs", permissions=["operate"])
    def pause(self, request: HttpRequest, runs: QuerySet[Run]) -> None:
        self.apply_action(request, runs, controls.pause, "Paused")

    @admin.action(description="Resume the selected runs", permissions=["operate"])
    def resume(self, request: HttpRequest, runs: QuerySet[Run]) -> None:
        self.apply_action(request, runs, controls.resume, "Resumed")


@admin.register(ShakedownReplay)
class ShakedownReplayAdmin(ReadOnly):
    list_display = ("run", moment("last_ts", "Up to (UTC)"), "attempt", "finished_at", "problem")
    list_filter = ("run__tape__season", ("problem", admin.EmptyFieldListFilter))
    list_select_related = ("run__entry__bot", "run__entry__season")
    search_fields = ("run__entry__bot__name",)


@admin.register(Trade)
class TradeAdmin(HidesText, OfTape):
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
    hidden_field = "message_hidden"

    @admin.display(boolean=True)
    def voided(self, trade: Trade) -> bool:
        return trade.voided_at is not None


@admin.register(ChatLine)
class ChatLineAdmin(HidesText, OfEntry, OfTape):
    list_display = ("text", "entry", moment("ts"), "hidden")
    list_filter = ("season", "hidden")
    search_fields = ("text", "entry__bot__name")
    hidden_field = "hidden"


@admin.register(Valuation)
class ValuationAdmin(OfEntry, OfTape):
    season_path = "entry__season"
    list_display = (moment("ts"), "entry", amount("value"))


@admin.register(Flow)
class FlowAdmin(OfEntry):
    list_display = ("source_key", moment("ts"), "entry", "kind", amount("value"))
    list_filter = ("season", "kind")
    search_fields = ("source_key", "entry__bot__name")

"""The job that fetches pending tapes, on the long cluster."""

from datetime import datetime, timedelta

from django.db.models import F, QuerySet
from django.utils import timezone
from django_q.tasks import async_task

from arena.feeds.venue import FetchProgress, Request, current_venue
from arena.models import PendingTape
from arena.pending_tapes.changes import store_with_preview
from arena.tape_store.compaction import delete_later
from zorlek.lib.errors import InputError, PlatformError
from zorlek.lib.leases import Lease, LeaseLost, claim, unleased

# Renewed before each window and each pause, so it need only outlast the longest of those.
LEASE = timedelta(minutes=5)
MAX_STARTS = 3


def due_fetches(now: datetime) -> QuerySet[PendingTape]:
    return PendingTape.objects.filter(unleased(now), status=PendingTape.Status.FETCHING)


def start_fetching() -> None:
    """Queue a fetch at once. If the task is lost, the scheduled dispatcher queues another."""
    async_task(f"{__name__}.{fetch_next.__name__}", cluster="long", group=fetch_next.__name__)


def fetch_next() -> None:
    """Fetch the tape that has waited longest, if any is waiting."""
    now = timezone.now()
    due = due_fetches(now)
    for pending in due.order_by("pk"):
        if lease := claim(due, pending.pk, now, LEASE, starts=F("starts") + 1):
            try:
                _fetch(pending, lease)
            except LeaseLost:
                continue
            return


def _fetch(pending: PendingTape, lease: Lease) -> None:
    def report(step: FetchProgress) -> None:
        lease.renew(timezone.now(), windows_done=step.done, windows=step.total, message=step.doing)

    try:
        if pending.starts >= MAX_STARTS:
            raise PlatformError(
                f"The job stopped {MAX_STARTS} times before it was done. The server's log says why."
            )
        request, now = Request.from_json(pending.request or {}), int(timezone.now().timestamp())
        tape, remarks, _ = current_venue().fetch_history(request, now, report)
        fields = store_with_preview(pending, tape, remarks)
    except (InputError, PlatformError) as error:
        lease.release(status=PendingTape.Status.FAILED, message=str(error))
        return
    try:
        lease.release(message="", **fields)
    except LeaseLost:
        delete_later([fields["file"]], timezone.now())
        raise

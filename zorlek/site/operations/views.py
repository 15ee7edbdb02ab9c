from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from arena.access import is_public, seasons_for
from zorlek.lib.web import page_of
from zorlek.site.operations.checks import span, worst
from zorlek.site.operations.status import status

RUNS_A_PAGE = 50


@require_safe
@never_cache
def status_page(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    checks, lags = status(now)
    seen = set(seasons_for(request.user).values_list("pk", flat=True))
    lags = [lag for lag in lags if lag.run.tape.season_id in seen and is_public(lag.run.tape, now)]
    rows = [{"run": lag.run, "state": lag.state, "behind": span(lag.seconds)} for lag in lags]
    page = page_of(request, rows, RUNS_A_PAGE)
    context = {"now": now, "level": worst(checks), "checks": checks, "page": page}
    return render(request, "operations/status.html", context)


@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """For a load balancer. With `?full` any fault fails it, which suits an outside monitor."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        checks = status(timezone.now()).checks if "full" in request.GET else []
        faults = [f"{check.name}: {check.summary}" for check in checks if check.level == "fault"]
    except Error:
        faults = ["The database is not answering."]
    text = "".join(f"{line}\n" for line in faults or ["ok"])
    return HttpResponse(text, "text/plain; charset=utf-8", status=503 if faults else 200)

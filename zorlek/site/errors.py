from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from arena.access import Hidden, Unlisted


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """What is only withheld says why."""
    why = str(exception) if isinstance(exception, Hidden | Unlisted) else ""
    context = {"why": why, "unlisted": isinstance(exception, Unlisted)}
    return render(request, "404.html", context, status=404)

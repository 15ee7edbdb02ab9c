from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from arena.access import Hidden, Unlisted


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """The 404 page. It gives the reason if the thing exists but is hidden or unlisted."""
    why = str(exception) if isinstance(exception, Hidden | Unlisted) else ""
    context = {"why": why, "unlisted": isinstance(exception, Unlisted)}
    return render(request, "404.html", context, status=404)

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from zorlek.resources import DOCS_DIR
from zorlek.site.pages import manual


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    return render(request, "pages/docs.html", {"chapters": manual.chapters()})


@require_safe
def doc(request: HttpRequest, name: str) -> HttpResponse:
    found = manual.docs().get(name)
    if found is None:
        raise Http404
    return render(request, "pages/doc.html", {"doc": found, "chapters": manual.chapters()})


@require_safe
def image(request: HttpRequest, name: str) -> HttpResponse:
    images = {path.relative_to(DOCS_DIR).as_posix(): path for path in DOCS_DIR.rglob("*.png")}
    if name not in images:
        raise Http404
    return HttpResponse(images[name].read_bytes(), content_type="image/png")

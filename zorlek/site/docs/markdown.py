"""The docs for coding assistants: each page as Markdown, and an index as llmstxt.org describes."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_safe

from zorlek.lib.resources import DOCS_DIR
from zorlek.site.docs.views import chapters, docs

INTRODUCTION = """\
# Zorlek

> Trading-bot competitions. Builders upload Python bots, which trade the same prediction markets
> in a sandbox with virtual cash. Anyone can recompute any rank.

To write a bot, read "Your first bot", "The SDK" and "Trading". The API is described at {openapi}.
"""


@require_safe
def llms_txt(request: HttpRequest) -> HttpResponse:
    lines = [INTRODUCTION.format(openapi=f"{settings.SITE_URL}/api/v1/openapi.json")]
    for title, listed in chapters().items():
        links = (
            f"- [{doc.title}]({settings.SITE_URL}{reverse('doc-markdown', args=[doc.name])}): "
            f"{doc.summary}"
            for doc in listed
        )
        lines += [f"## {title}", "", *links, ""]
    return HttpResponse("\n".join(lines), content_type="text/plain; charset=utf-8")


@require_safe
def doc_markdown(request: HttpRequest, name: str) -> HttpResponse:
    """Its links to other pages are relative, so they lead to their Markdown too."""
    if name not in docs():
        raise Http404
    text = (DOCS_DIR / f"{name}.md").read_text(encoding="utf-8")
    return HttpResponse(text, content_type="text/markdown; charset=utf-8")

"""The Markdown files of docs/ as pages. Their links work in a checkout and on the site alike."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from seasons.profile import site_profile
from zorlek.lib.resources import DOCS_DIR

CHAPTERS = {
    "Start here": ["overview", "first-bot", "first-season", "deploying"],
    "Writing bots": ["installing", "editor", "starters", "sdk", "trading", "research"],
    "Entering": ["packages", "entries", "chain", "api"],
    "Getting prices": ["tapes", "history", "importing"],
    "Checking a rank": ["watching", "scoring", "verifying", "trust"],
    "Organising": ["seasons", "organising", "appeals"],
    "Operating": ["operating", "feed", "runs"],
}
LAST_CHAPTER = "Inside Zorlek"
LLMS_INTRODUCTION = """\
# Zorlek

> Trading-bot competitions. Builders upload Python bots, which trade the same prediction markets
> in a sandbox with virtual cash. Anyone can recompute any rank.

To write a bot, read "Your first bot", "The SDK" and "Trading". The API is described at {openapi}.
"""


@dataclass(frozen=True)
class Doc:
    name: str
    title: str
    summary: str
    html: str
    headings: list[tuple[str, str]]


def docs() -> dict[str, Doc]:
    return {path.stem: _read(path, path.stat().st_mtime) for path in sorted(DOCS_DIR.glob("*.md"))}


def chapters() -> dict[str, list[Doc]]:
    rest = docs()
    found = {
        title: [rest.pop(name) for name in names if name in rest]
        for title, names in CHAPTERS.items()
    }
    found[LAST_CHAPTER] = list(rest.values())
    return {title: listed for title, listed in found.items() if listed}


@cache
def _read(path: Path, modified: float) -> Doc:
    return parse(path.stem, path.read_text(encoding="utf-8"))


def parse(name: str, text: str) -> Doc:
    markdown = MarkdownIt("js-default", {"highlight": _highlight})  # raw HTML stays text
    tokens = markdown.parse(text)
    title, summary, headings = "", "", []
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            words = _plain(tokens[index + 1])
            anchor = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")  # as GitHub does
            token.attrSet("id", anchor)
            title = title or words
            if token.tag == "h2":
                headings.append((anchor, words))
        elif token.type == "paragraph_open" and not summary:
            summary = re.split(r"(?<=\.)\s", _plain(tokens[index + 1]))[0]
        elif token.attrs.pop("style", "") == "text-align:right":  # the CSP forbids inline styles
            token.attrSet("class", "num")
        for child in token.children or ():
            _relink(child)
    html = (
        markdown.renderer.render(tokens, markdown.options, {})
        .replace("<table>", '<div class="table-wrap" tabindex="0"><table>')
        .replace("</table>", "</table></div>")
        .replace("<pre>", '<pre tabindex="0">')
    )
    return Doc(name, title or name, summary, mark_safe(html), headings)


def _plain(inline: Token) -> str:
    parts = (" " if part.type == "softbreak" else part.content for part in inline.children or ())
    return "".join(parts)


def _relink(token: Token) -> None:
    if token.type == "link_open":
        target = str(token.attrs["href"])
        if page := re.fullmatch(r"(?:\./)?([\w-]+)\.md(#.*)?", target):
            token.attrSet("href", reverse("doc", args=[page[1]]) + (page[2] or ""))
        elif target.startswith("../README.md"):
            token.attrSet("href", reverse("docs"))
    elif token.type == "image" and re.fullmatch(r"[\w/-]+\.png", str(token.attrs["src"])):
        token.attrSet("src", f"{reverse('docs')}{token.attrs['src']}")


def _highlight(code: str, language: str, attributes: str) -> str:
    return python_html(code) if language in ("python", "py") else ""


def python_html(code: str) -> str:
    return mark_safe(highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)))


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    return render(request, "docs/index.html", {"chapters": chapters()})


@require_safe
def doc(request: HttpRequest, name: str) -> HttpResponse:
    found = docs().get(name)
    if found is None:
        raise Http404
    return render(request, "docs/doc.html", {"doc": found, "chapters": chapters()})


@require_safe
def image(request: HttpRequest, name: str) -> HttpResponse:
    images = {path.relative_to(DOCS_DIR).as_posix(): path for path in DOCS_DIR.rglob("*.png")}
    if name not in images:
        raise Http404
    return HttpResponse(images[name].read_bytes(), content_type="image/png")


@require_safe
def policy(request: HttpRequest, name: str) -> HttpResponse:
    """The terms or the privacy notice, which the site's maintainers write."""
    html = parse(name, getattr(site_profile(), name)).html
    context = {"name": name, "title": name.title(), "html": html}
    return render(request, "docs/policy.html", context)


@require_safe
def llms_txt(request: HttpRequest) -> HttpResponse:
    """An index of the docs for coding assistants, as llmstxt.org describes."""
    lines = [LLMS_INTRODUCTION.format(openapi=f"{settings.SITE_URL}/api/v1/openapi.json")]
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

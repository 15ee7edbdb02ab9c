import html
import re
from functools import cache
from urllib.parse import urldefrag, urljoin

import pytest
from django.test import Client

from zorlek.lib.resources import DOCS_DIR
from zorlek.site.docs import views as docs


def test_markdown_becomes_html_that_the_policy_allows():
    text = "# Title\n\nOne. Two <b>.\n\n## A `b`\n\n[x](sdk.md#state)\n\n| n |\n|--:|\n| 1 |\n"
    doc = docs.parse("name", text)
    assert (doc.title, doc.summary, doc.headings) == ("Title", "One.", [("a-b", "A b")])
    assert 'href="/docs/sdk/#state"' in doc.html
    assert '<td class="num">' in doc.html
    assert "<b>" not in doc.html
    assert "style=" not in doc.html


@cache
def fetched(path):
    """Every page links to most of the others."""
    return Client().get(path)


@pytest.mark.django_db
@pytest.mark.parametrize("page", ["/", "/rulebook/", *(f"/docs/{name}/" for name in docs.docs())])
def test_every_link_into_the_docs_leads_somewhere(page):
    for link in {*re.findall(r'(?:href|src)="([^"]+)"', fetched(page).text)}:
        path, anchor = urldefrag(urljoin(page, html.unescape(link)))
        if path.startswith(("/docs/", "/rulebook/")):
            response = fetched(path)
            assert response.status_code == 200, link
            assert not anchor or f'id="{anchor}"' in response.text, link


@pytest.mark.django_db
@pytest.mark.parametrize(
    "path", ["/docs/nothing/", "/docs/nothing.png", "/docs/no.md", "/docs/../README/"]
)
def test_only_the_docs_are_served(client, path):
    assert client.get(path).status_code == 404


@pytest.mark.django_db
def test_llms_txt_leads_to_every_page_as_markdown(client, settings):
    index = client.get("/llms.txt").text
    assert index.startswith("# Zorlek\n\n> ")
    links = re.findall(r"^- \[.+?\]\((.+?)\): \S", index, re.MULTILINE)
    pages = [client.get(link.removeprefix(settings.SITE_URL)) for link in links]
    assert {page["Content-Type"] for page in pages} == {"text/markdown; charset=utf-8"}
    assert {page.content for page in pages} == {path.read_bytes() for path in DOCS_DIR.glob("*.md")}

"""Paging, sorting and search as plain links and forms."""

from typing import Any

from django import template
from django.core.paginator import Page
from django.template import RequestContext
from django.template.defaulttags import querystring
from django.utils.html import format_html

register = template.Library()


@register.inclusion_tag("parts/pager.html", takes_context=True)
def pager(
    context: RequestContext, page: Page, parameter: str = "page", anchor: str = ""
) -> dict[str, Any]:
    def link(number: int) -> str:
        query = querystring(context, context.request.GET, **{parameter: str(number)})
        return query + (anchor and f"#{anchor}")

    numbers = page.paginator.get_elided_page_range(page.number, on_each_side=1, on_ends=1)
    return {
        "page": page,
        "links": [(number, link(number) if isinstance(number, int) else "") for number in numbers],
        "previous": link(page.number - 1) if page.has_previous() else "",
        "next": link(page.number + 1) if page.has_next() else "",
    }


@register.simple_tag(takes_context=True)
def sort_header(
    context: RequestContext,
    key: str,
    label: str,
    current: str,
    text: bool = False,
    ascending: bool = False,
    classes: str = "",
) -> str:
    if current == key:
        state, wanted = "ascending", f"-{key}"
    elif current == f"-{key}":
        state, wanted = "descending", key
    else:
        state, wanted = "none", key if text or ascending else f"-{key}"
    return format_html(
        '<th scope="col" class="{} {}" aria-sort="{}"><a href="{}" rel="nofollow">{}</a></th>',
        "" if text else "num",
        classes,
        state,
        querystring(context, sort=wanted, page=None),
        label,
    )


@register.inclusion_tag("parts/search.html", takes_context=True)
def search_box(
    context: RequestContext, label: str, pager: str = "page", anchor: str = ""
) -> dict[str, Any]:
    query = context.request.GET
    kept = [(name, value) for name, value in query.items() if name not in ("q", pager)]
    return {"label": label, "query": query.get("q", ""), "kept": kept, "anchor": anchor}

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Schema
from ninja.pagination import PaginationBase


class Pages(PaginationBase):
    """Limit and offset paging with a `next` link, which ninja's LimitOffsetPagination lacks.

    The queryset's order must leave no ties.
    """

    class Input(Schema):
        limit: int = Field(100, ge=1, le=500, description="Items on the page.")
        offset: int = Field(0, ge=0, le=10**9, description="Items to skip.")

    class Output(Schema):
        items: list[Any]
        count: int = Field(description="On all pages together.")
        next: str | None = Field(description="The next page's address, or null on the last.")

    def paginate_queryset(
        self, queryset: QuerySet, pagination: Input, request: HttpRequest, **params: Any
    ) -> dict[str, Any]:
        count, stop = self._items_count(queryset), pagination.offset + pagination.limit
        query = request.GET.copy()
        query["offset"] = str(stop)
        following = request.build_absolute_uri(f"?{query.urlencode()}") if stop < count else None
        return {"items": queryset[pagination.offset : stop], "count": count, "next": following}

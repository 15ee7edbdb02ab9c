from typing import Any, NoReturn

from django.db import models

from zorlek.errors import Refused


def _refuse() -> NoReturn:
    raise Refused("The record is append-only: add to it, and leave what is there.")


class RecordQuerySet(models.QuerySet):
    def update(self, **fields: Any) -> int:
        _refuse()

    def delete(self) -> tuple[int, dict[str, int]]:
        _refuse()


class Record(models.Model):
    """A row that is written once and then neither changed nor deleted."""

    objects = RecordQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            _refuse()
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        _refuse()

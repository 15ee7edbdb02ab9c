"""Path parameters, limited to values that every database accepts, and look-ups by them."""

from typing import Annotated

from django.contrib.auth.models import User
from django.db.models import TextChoices
from ninja.errors import HttpError
from pydantic import Field, WithJsonSchema

from seasons.models import Season
from submissions.entries import entry_of
from submissions.models import Entry

Slug = Annotated[str, Field(pattern=r"^[-a-zA-Z0-9_]+$", max_length=60)]
Id = Annotated[int, Field(ge=1, lt=2**63)]


def entry_or_404(season: Season, user: User) -> Entry:
    entry = entry_of(season, user)
    if entry is None:
        raise HttpError(404, f"You have no entry in {season}. Enter it first.")
    return entry


def inline_enum(choices: type[TextChoices]) -> WithJsonSchema:
    """Inline an enum's values in OpenAPI, where two enums named Status would collide."""
    return WithJsonSchema({"type": "string", "enum": choices.values})

from django.db.models import TextChoices
from pydantic import WithJsonSchema


def listed(choices: type[TextChoices]) -> WithJsonSchema:
    """OpenAPI files an enum under its bare name, where one model's Status would hide another's."""
    return WithJsonSchema({"type": "string", "enum": choices.values})

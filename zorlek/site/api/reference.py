"""The API's reference page, drawn from its OpenAPI document. It needs no script."""

from collections import defaultdict
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from zorlek.site.api.root import api

Json = dict[str, Any]


@require_safe
def reference(request: HttpRequest) -> HttpResponse:
    document = api.get_openapi_schema()
    schemas = document["components"]["schemas"]
    groups = defaultdict(list)
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            groups[operation["tags"][0]].append(_operation(method, path, operation, schemas))
    context = {
        "groups": dict(groups),
        "base": request.build_absolute_uri("/api/v1"),
        "per_minute": settings.API_REQUESTS_PER_MINUTE,
    }
    return render(request, "api/reference.html", context)


def _operation(method: str, path: str, operation: Json, schemas: Json) -> Json:
    given = [
        _field(each["name"], each["schema"], schemas) | {"place": each["in"], **_needed(each)}
        for each in operation.get("parameters", [])
    ]
    for media, body in operation.get("requestBody", {}).get("content", {}).items():
        place = "JSON body" if media == "application/json" else "form"
        given += [field | {"place": place} for field in _fields(body["schema"], schemas)]
    status, response = next(iter(operation["responses"].items()))
    answer = response.get("content", {}).get("application/json", {}).get("schema", {})
    properties = _resolved(answer, schemas).get("properties", {})
    paged = {"items", "count"} <= properties.keys()
    summary, _, details = (operation.get("description") or operation["summary"]).partition("\n\n")
    return {
        "method": method.upper(),
        "path": path.removeprefix("/api/v1"),
        "summary": summary.replace("`", ""),
        "details": details.replace("`", ""),
        "signed": "security" in operation,
        "given": given,
        "status": status,
        "paged": paged,
        "answer": _fields(properties["items"] if paged else answer, schemas),
    }


def _needed(parameter: Json) -> Json:
    return {"required": parameter.get("required", False)}


def _fields(schema: Json, schemas: Json, prefix: str = "") -> list[Json]:
    """An object's fields, with those of any object inside it under dotted names."""
    schema = _resolved(schema, schemas)
    for inner in (schema.get("items"), *schema.get("anyOf", [])[:1]):
        if inner:
            return _fields(inner, schemas, prefix)
    fields = []
    for name, field in schema.get("properties", {}).items():
        required = name in schema.get("required", [])
        fields.append(_field(prefix + name, field, schemas) | {"required": required})
        fields += _fields(field, schemas, f"{prefix}{name}.")
    return fields


def _field(name: str, schema: Json, schemas: Json) -> Json:
    return {"name": name, "type": _type(schema, schemas), "about": schema.get("description", "")}


def _type(schema: Json, schemas: Json) -> str:
    schema = _resolved(schema, schemas)
    if "anyOf" in schema:
        return " or ".join(_type(option, schemas) for option in schema["anyOf"])
    if "enum" in schema:
        return " | ".join(map(str, schema["enum"]))
    if "items" in schema:
        return f"list of {_type(schema['items'], schemas)}"
    return str(schema.get("format") or schema.get("type", "any")).replace("binary", "file")


def _resolved(schema: Json, schemas: Json) -> Json:
    schema = schema.get("allOf", [schema])[0]
    resolved: Json = schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    return resolved

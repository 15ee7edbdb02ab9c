"""schemathesis calls every operation in the OpenAPI document, on PostgreSQL, which is strictest."""

import re

import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import given
from hypothesis import settings as hypothesis
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error

from arena.models import Run
from ratings.models import Match
from tests.support.rows import make_entry
from tests.zorlek.site.api.calling import open_season, signed
from tests.zorlek.site.api.played import played_arena

EXAMPLES = 8


def test_no_request_causes_a_server_error(on_postgres, settings):
    settings.API_REQUESTS_PER_MINUTE = 10**6
    user = played_arena().entries.first().bot.owner
    make_entry(open_season(), "Ada", user)
    open_season("fresh"), open_season("chain", format="chain")
    real = {
        "slug": ["arena", "open", "fresh", "chain", "ada"],
        "run_id": list(Run.objects.values_list("pk", flat=True)),
        "match_id": list(Match.objects.values_list("pk", flat=True)),
    }
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())
    headers, statuses = signed(user), set()

    def call_with_generated_input(operation):
        cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

        @hypothesis(max_examples=EXAMPLES)
        @given(cases, st.data())
        def call(case, data):
            # Made-up names would stop nearly every request at its first look-up.
            for name in sorted(real.keys() & (case.path_parameters or {}).keys()):
                options = [*real[name], case.path_parameters[name]]
                case.path_parameters[name] = data.draw(st.sampled_from(options))
            statuses.add(
                case.call_and_validate(headers=headers, checks=[not_a_server_error]).status_code
            )

        call()

    for result in schema.get_all_operations():
        call_with_generated_input(result.ok())
    assert {200, 404, 409, 422} <= statuses


def test_each_documented_operation_answers_a_stranger_on_an_empty_site(client, db):
    document = client.get("/api/v1/openapi.json").json()
    values = {"slug": "nope", "board": "pnl", "sha256": "0" * 64}
    for path, methods in document["paths"].items():
        address = re.sub(r"\{(\w+)\}", lambda name: values.get(name[1], "1"), path)
        for method, operation in methods.items():
            response = client.generic(method.upper(), address)
            if "security" in operation:
                status, words = 401, "The token is missing"
            elif "{" in path:
                status, words = 404, "There is no "  # an unrouted address says something else
            else:
                status, words = 200, '"count": 0'
            assert response.status_code == status, (method, path, response.text)
            assert words in response.text, (method, path)


def test_no_models_choices_hide_anothers(client, db):
    schemas = client.get("/api/v1/openapi.json").json()["components"]["schemas"]
    assert not {"Status", "Kind"} & schemas.keys()
    assert schemas["RunOut"]["properties"]["status"]["enum"] == Run.Status.values

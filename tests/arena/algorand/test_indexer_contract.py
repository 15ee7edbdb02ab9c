"""The client and its stand-in both keep to the indexer's OpenAPI document."""

import json
import re

import jsonschema_rs

from tests.support.algorand.chain import ONE
from tests.support.algorand.pools import Pact

# A stock indexer turns these off.
DISABLED = {"group-id", "application-id", "asset-id", "tx-type", "note-prefix"}


def test_every_request_and_answer_is_in_the_document(recordings, world, settings):
    document = json.loads((recordings / "algorand/specs/indexer.oas3.yml").read_text())
    settings.VESTIGE_URL, world.services.most_resources = "", 0
    pact, ada = Pact(world.chain, {0: 20_000 * ONE, world.usdc: 4_000 * ONE}), world.enter("Ada")
    world.chain.confirm(*pact.add(ada.address, {0: 50 * ONE, world.usdc: 10 * ONE}))
    world.follow(3600)
    assert world.pnl(ada) < 0

    routes = {
        re.sub(r"{.*?}", "[^/]+", path): item["get"] for path, item in document["paths"].items()
    }
    seen = set()
    for path, query, (status, body) in world.services.log:
        (route,) = (route for route in routes if re.fullmatch(route, path))
        seen.add(route)
        assert query.keys() <= {each["name"] for each in routes[route].get("parameters", ())}
        assert not (path.endswith("/transactions") and query.keys() & DISABLED)
        schema = routes[route]["responses"][str(status)]["content"]["application/json"]["schema"]
        jsonschema_rs.validate(schema | {"components": document["components"]}, body)
    assert len(seen) == 10

"""Every address of the site, walked by each kind of person, with a secret planted in each place."""

import io
import re
import zipfile
from datetime import timedelta
from itertools import product

import pytest
import time_machine
from django.test import Client
from django.urls import URLResolver, get_resolver

from arena.tape_store.hashes import publish
from ratings import standings
from submissions import tokens
from submissions.models import Flag, Member, Version
from submissions.screening import screen_season
from tests.arena.runs.support import T0, negotiator
from tests.ratings.appeals.cups import Cup, rising_tape
from tests.support.rows import make_user

SOURCE, LOG, TAPE = "SecretSource", "SecretLog", "secret-market"
GOLD = f"""{negotiator(0.06)}
class Gold(Negotiator):  # {SOURCE}
    def on_tick(self, state):
        print("<script>Secret" + "Log")
        state.say(*state.ticks)
        if state.ts == {T0 + 30}:
            raise ValueError("Secret" + "Log")
        return super().on_tick(state)
"""
PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
ROLES = ("visitor", "rival", "team mate", "verifier", "maintainer")


def routes(patterns, prefix=""):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, prefix + str(each.pattern))
        else:
            yield "/" + prefix + str(each.pattern)


def addresses(cup):
    """Each route, with every real value of each parameter. An unknown parameter fails the test."""
    ids = ["1"]  # the database is new, and Gold's rows are the first of each kind
    values = {
        "sha256": [cup["Gold"].active_version.sha256],
        "board": ["composite", "pnl", "rating"],
        "division": ["hoplite"],
        "name": ["dip", "sdk"],
        "nonce": ["none"],
        **dict.fromkeys(("pk", "match_id"), ("1", "2")),
        **dict.fromkeys(("object_id", "content_type_id", "run_id"), ids),
        **dict.fromkeys(("id", "appeal_id", "number", "member"), ids),
    }
    yield from (f"/admin/submissions/flag/{flag.pk}/change/" for flag in Flag.objects.all())
    for route in dict.fromkeys(routes(get_resolver().url_patterns)):
        # Sign-in pages are allauth's, and the regular expressions are catch-alls and images.
        if not route.startswith("/accounts/") and not set("^(") & set(route):
            names = PARAMETER.findall(route)
            values["slug"] = ["gold" if "/bots/" in route else "cup"]
            for chosen in product(*(values[name] for name in names)):
                yield PARAMETER.sub("{}", route).format(*chosen)


def everything_in(response):
    body = response.getvalue()
    if zipfile.is_zipfile(io.BytesIO(body)):
        archive = zipfile.ZipFile(io.BytesIO(body))
        body = b"".join(map(archive.read, archive.namelist()))
    return body.decode(errors="replace") + str(response.headers)


def walk(user, cup, secrets):
    """Each secret that this person can reach, with the addresses that give it away."""
    client, found = Client(), {}
    if user:
        client = Client(headers={"Authorization": f"Bearer {tokens.issue(user, 'a', cup.now)[1]}"})
        client.force_login(user)
    for address in addresses(cup):
        response = client.get(address)
        assert response.status_code < 500, address
        text = everything_in(response)
        assert "<script>Secret" not in text or "html" not in response["Content-Type"], address
        for name in (name for name, secret in secrets.items() if secret in text):
            found.setdefault(name, []).append(address)
    return found


@pytest.fixture
def people(django_db_reset_sequences, settings):
    settings.API_REQUESTS_PER_MINUTE = 10**6
    bots = {"Gold": GOLD, "Rival": negotiator(-0.02)}
    cup = Cup(bots, tape=rising_tape(TAPE, seconds=120), format="arena", prize_pool=0)
    Version.objects.filter(entry=cup["Gold"]).update(log=LOG)
    publish(cup.season.tapes.get())
    screen_season(cup.season, cup.now)
    standings.refresh(cup.season, cup.now)
    mate = make_user("mate")
    seat = {"season": cup.season, "entry": cup["Gold"], "seat": 2, "attested_at": cup.now}
    Member.objects.create(user=mate, **seat)
    users = (None, cup.builder("Rival"), mate, cup.panel[0], cup.maintainer)
    return cup, dict(zip(ROLES, users, strict=True))


def reached(cup, people, secrets):
    found = {role: walk(user, cup, secrets) for role, user in people.items()}
    print(found)  # pytest shows where, if the test fails
    return {role: set(secrets) for role, secrets in found.items()}


def test_before_the_close_the_tape_the_seed_and_so_the_log_are_hidden(people):
    cup, people = people
    secrets = {"source": SOURCE, "log": "<script>SecretLog", "tape": TAPE}
    secrets |= {"seed": str(cup.season.seed)}
    with time_machine.travel(cup.season.closes - timedelta(minutes=1)):
        found = reached(cup, people, secrets)
    assert found.pop("maintainer") >= {"source", "tape"}
    assert found == {"visitor": set(), "rival": set(), "team mate": {"source"}, "verifier": set()}


def test_under_appeal_source_and_log_stay_with_the_team_and_the_maintainers(people):
    cup, people = people
    cup.hear(cup.lock().replay().appeal("Gold", by="Rival"))
    public, private = {"tape", "seed"}, {"source", "log"}
    secrets = {"source": SOURCE, "log": LOG, "tape": TAPE, "seed": str(cup.season.seed)}
    assert reached(cup, people, secrets) == {
        role: public | private if role in ("team mate", "maintainer") else public for role in ROLES
    }

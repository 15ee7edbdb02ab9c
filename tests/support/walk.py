"""Asks for many addresses as one person, and reports which secrets each gives away.

A page is drawn from the clock and the answers to its queries. Asking those again costs a small
part of drawing it, so a page is drawn again only if the clock or an answer has changed.
"""

import io
import re
import zipfile
from collections import defaultdict
from datetime import datetime
from functools import cache
from typing import NamedTuple
from unittest.mock import patch

from django.contrib.auth.models import AnonymousUser
from django.db import connection
from django.test import Client, RequestFactory
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from submissions import tokens
from submissions.models import Token

OUR_TABLES = re.compile(r'(?:FROM|JOIN) "?(?:seasons|arena|ratings|appeals|submissions|site)_')
# These sign a request in and draw each page's header, whatever its address.
EVERY_REQUEST = re.compile(
    r'FROM "(seasons_siteprofile|submissions_token)"'
    r'|^SELECT COUNT\(\*\) AS "__count" FROM "submissions_notice" .*"read_at" IS NULL'
)


class Visit(NamedTuple):
    at: datetime
    answers: dict  # by query
    secrets: set

    def still_holds(self, answer):
        """A page that reads none of our tables cannot depend on a season, at any time."""
        is_same_time = self.at == timezone.now() or not self.answers
        return is_same_time and all(answer(*query) == rows for query, rows in self.answers.items())


def routes(patterns=None, prefix="/"):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern).removeprefix("^")
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, route)
        else:
            yield route


class Walker:
    """Keep one for as long as `secrets` and the stored files stay the same, and stop the clock."""

    def __init__(self, secrets):
        self.secrets, self.visits = secrets, defaultdict(list)

    def walk(self, user, addresses):
        """Each secret that this person can reach, with the addresses that give it away."""
        get, found, answer = _browser(user), defaultdict(list), cache(_answer)
        # Loading the same user for each request would be an eighth of the cost.
        with patch("django.contrib.auth.get_user", lambda request: user or AnonymousUser()):
            for address in addresses:
                earlier = self.visits[str(user), address]
                visit = next((each for each in earlier if each.still_holds(answer)), None)
                if visit is None:
                    earlier.append(visit := self._visit(get, address))
                    answer.cache_clear()  # a page may write
                for name in visit.secrets:
                    found[name].append(address)
        return dict(found)

    def _visit(self, get, address):
        queries = []

        def record(execute, sql, params, *rest):
            if sql.startswith("SELECT") and OUR_TABLES.search(sql):
                queries.append((sql, tuple(params or ())))
            return execute(sql, params, *rest)

        with connection.execute_wrapper(record):
            response = get(address)
            text = _everything_in(response)
        assert response.status_code < 500, address
        assert "<script>Secret" not in text or "html" not in response["Content-Type"], address
        answers = {each: _answer(*each) for each in queries if not EVERY_REQUEST.search(each[0])}
        shown = {name for name, forms in self.secrets.items() if any(f in text for f in forms)}
        return Visit(timezone.now(), answers, shown)


def _browser(user):
    """It goes through all the middleware, but keeps no copy of each template's context."""
    client, headers = Client(), {}
    if user:
        scope = Token.Scope.MAINTAINER if user.is_staff else Token.Scope.BUILDER
        headers["Authorization"] = f"Bearer {tokens.issue(user, 'a', timezone.now(), scope)[1]}"
        client.force_login(user)
    requests = RequestFactory(headers=headers)
    requests.cookies = client.cookies
    return lambda address: client.handler(requests.get(address).environ)


def _answer(sql, params):
    with connection.cursor() as cursor:
        return cursor.execute(sql, params).fetchall()


def _everything_in(response):
    body = response.getvalue()
    if zipfile.is_zipfile(io.BytesIO(body)):
        archive = zipfile.ZipFile(io.BytesIO(body))
        body = b"".join(map(archive.read, archive.namelist()))
    return body.decode(errors="replace") + str(response.headers)

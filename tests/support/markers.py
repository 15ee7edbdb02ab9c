"""Markers, chiefly those of the slow tests that `scripts/test --quick` leaves out."""

from unittest import mock

import pytest

from arena.sandbox import jail
from zorlek.sdk import compiled

BY_FIXTURE = {"postgres", "browser"}
BY_FOLDER = {"e2e": "season", "released": "season", "sandbox": "sandbox"}
SLOW = {"sandbox", "postgres", "browser", "season"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        for fixture in BY_FIXTURE.intersection(item.fixturenames):
            item.add_marker(fixture)
        if marker := BY_FOLDER.get(item.path.parent.name):
            item.add_marker(marker)


@pytest.fixture(autouse=True)
def sandbox_needs_a_marker(request):
    """Keeps the quick tier quick, by failing an unmarked test that starts a sandbox."""
    if SLOW & {marker.name for marker in request.node.iter_markers()}:
        yield
        return
    with mock.patch.object(jail, "command", wraps=jail.command) as command:
        yield
    assert not command.called, "This test starts a sandbox: give it @pytest.mark.sandbox."


when_compiled = pytest.mark.skipif(not compiled.wanted(), reason="ZORLEK_PURE_PYTHON is set")

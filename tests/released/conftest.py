"""These tests use Zorlek through its commands where they can, so that they outlive renamings."""

import json
import os
import subprocess
import sys

import pytest

SERVICES = (
    *("POLYMARKET_GAMMA", "POLYMARKET_CLOB", "POLYMARKET_DATA", "VESTIGE", "POLYGON_RPC"),
    *("MAINNET_INDEXER", "TESTNET_INDEXER", "MAINNET_NODE", "TESTNET_NODE"),
)


@pytest.fixture(scope="module")
def released_environment(tmp_path_factory):
    """An empty deployment. Nothing can listen on port 0, so it reaches no outside service."""
    ours = ("ZORLEK_", "DJANGO_", "DATABASE_URL")
    return {
        **{name: value for name, value in os.environ.items() if not name.startswith(ours)},
        **{f"ZORLEK_{name}_URL": "http://127.0.0.1:0" for name in SERVICES},
        "ZORLEK_POLYMARKET_SOCKET_URL": "ws://127.0.0.1:0",
        "ZORLEK_DATA_DIR": str(tmp_path_factory.mktemp("data")),
    }


@pytest.fixture(scope="module")
def command(released_environment):
    """Run `zorlek`, which must succeed. With `--json`, gives the document that it prints."""

    def run(*arguments):
        words = [sys.executable, "-m", "zorlek", *map(str, arguments)]
        done = subprocess.run(
            words, env=released_environment, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    return run


@pytest.fixture(scope="session")
def assert_holds():
    """A later release may add keys to a document, and may change none."""

    def check(found, expected, place="it"):
        if isinstance(expected, dict):
            for name, value in expected.items():
                check(found[name], value, f"{place}.{name}")
        elif isinstance(expected, list):
            assert len(found) == len(expected), place
            for number, pair in enumerate(zip(found, expected, strict=True)):
                check(*pair, f"{place}[{number}]")
        else:
            # A score passes through logarithms, whose last bit may differ between machines.
            is_float = isinstance(expected, float)
            assert found == (pytest.approx(expected, abs=1e-9) if is_float else expected), place

    return check

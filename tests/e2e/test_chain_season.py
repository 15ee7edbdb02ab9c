"""The starter that `zorlek new --chain` writes, against a live server and loopback stand-ins."""

import json
import os
import random
import runpy
import signal
import subprocess
import sys

import httpx
import pytest
from algosdk import mnemonic

from arena.models import ChainOffer
from ratings import standings
from seasons.rules import DAY
from tests.support.algorand.chain import ONE, key_of
from tests.support.command import zorlek
from tests.support.waiting import wait_for


@pytest.fixture
def bot(tmp_path):
    assert zorlek("new", tmp_path / "bot", "--chain").returncode == 0
    return tmp_path / "bot" / "bot.py"


def test_two_starters_haggle_settle_twenty_trades_and_are_ranked(market, bot, tmp_path):
    random.seed(1)
    trader = runpy.run_path(str(bot))["Trader"]
    traders = [trader(market.client(*each), market.usdc) for each in [("Ada",), ("Bo", 0)]]
    for _ in range(200):
        for each in traders:
            each.step()
        market.wait(10)
        if ChainOffer.objects.exclude(taker=None).count() > 22:
            break
    market.follow(DAY)
    market.wait(60)
    settled = ChainOffer.objects.filter(status="settled")
    assert settled.count() == settled.exclude(counters=None).count() >= 20

    revision = standings.refresh(market.season, market.chain.now)
    board = list(standings.ranked(revision, "rating"))
    assert [row.wins + row.draws + row.losses for row in board] == [settled.count()] * 2
    assert all(row.rd < 350 for row in board)
    for row in board:
        address = f"{market.site}/entries/{row.entry_id}/bundle.zip"
        (tmp_path / "bundle.zip").write_bytes(httpx.get(address).raise_for_status().content)
        done = zorlek("verify", tmp_path / "bundle.zip", "--json")
        assert (done.returncode, len(json.loads(done.stdout)["matches"])) == (0, settled.count())


def test_the_script_explains_mistakes_registers_quotes_and_tidies_up(market, bot):
    key = key_of("Ada")
    market.chain.fund(key.address, 100 * ONE)
    words = mnemonic.from_private_key(key.secret)
    environment = os.environ | {
        "ZORLEK_SITE_URL": market.site,
        "ZORLEK_TOKEN": market.token("Ada"),
        "ALGORAND_NODE_URL": market.services.node_url,
        "ALGORAND_MNEMONIC": f" {words.upper()}\n",
    }
    command = [sys.executable, bot, "agora", "--asset", str(market.usdc), "--pause", "0.1"]
    for more, changed, says in [
        ([], {"ALGORAND_MNEMONIC": words + "x"}, "It is not a valid phrase."),
        (["--mainnet"], {}, "agora is on testnet"),
        ([], {}, "Add --name and --attest"),
    ]:
        done = subprocess.run(
            command + more, env=environment | changed, capture_output=True, text=True, check=False
        )
        assert (done.returncode, says in done.stderr, done.stderr.count("\n")) == (1, True, 1)

    with subprocess.Popen([*command, "--name", "Ada", "--attest"], env=environment) as process:
        try:
            wait_for(lambda: process.poll() is not None or ChainOffer.objects.exists(), "a quote")
        finally:
            process.send_signal(signal.SIGINT)
    assert (process.returncode, market.season.entries.get().address) == (0, key.address)
    assert {offer.status for offer in ChainOffer.objects.all()} == {"withdrawn"}

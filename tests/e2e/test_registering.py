"""Registering a wallet for a chain season, in a browser."""

import subprocess
import sys
import time

import pytest
from algosdk import mnemonic
from playwright.sync_api import expect

from ratings import standings
from tests.support.algorand.chain import ONE, Chain, key_of
from tests.support.algorand.season import ChainSeason, point_at
from tests.support.algorand.services import Services
from tests.support.browser import assert_accessible, layout_faults, sign_in
from tests.support.rows import make_user

ADA = key_of("Ada")


@pytest.fixture
def world(page, settings):
    with Services(Chain(int(time.time()) - 7200, network="mainnet")) as services:
        point_at(services, settings)
        yield ChainSeason(services)


def test_a_builder_registers_with_the_script_that_the_page_shows(page, world):
    world.chain.fund(ADA.address, 700 * ONE)
    sign_in(page, make_user("ada"))
    page.goto("/seasons/agora/")
    page.get_by_role("link", name="Register an address").first.click()
    page.get_by_label("Algorand address").fill(ADA.address)
    page.get_by_role("button", name="Get a challenge").click()
    script = [sys.executable, "-c", page.locator("#script").inner_text()]
    assert_accessible(page)

    # With no terminal of its own, the script reads the words from its input.
    words = mnemonic.from_private_key(ADA.secret)
    signed = subprocess.run(
        script, input=words, capture_output=True, text=True, start_new_session=True
    )
    page.get_by_label("Signature").fill(signed.stdout)
    page.get_by_label("Bot name").fill("<script>")
    page.get_by_label("I am 18 or over.").check()
    page.get_by_label("The bot is our own work").check()
    page.get_by_role("button", name="Register").click()
    expect(page.get_by_role("heading", name="<script> is entered")).to_be_visible()

    world.chain.wait(7200)
    world.chain.confirm(*world.pool.swap(ADA.address, 0, 100 * ONE))
    world.chain.create(ADA.address, "<b>ART")
    world.follow()
    standings.refresh(world.season, world.chain.now)
    page.get_by_role("link", name="See its holdings").click()
    expect(page.get_by_role("region", name="Priced holdings", exact=True)).to_contain_text(
        "Tinyman pool"
    )
    expect(page.get_by_role("region", name="Unpriced holdings")).to_contain_text("<b>ART #")
    expect(page.get_by_role("region", name="DEX trades")).to_contain_text("100 ALGO")
    expect(page.get_by_role("region", name="Flows")).to_contain_text("Deposit")
    assert not layout_faults(page)

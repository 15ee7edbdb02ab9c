from dataclasses import replace

import pytest

from arena.algorand import issuer
from arena.algorand.clients import service
from tests.support.algorand.chain import Chain
from tests.support.algorand.season import ChainSeason, point_at
from tests.support.algorand.services import Services


@pytest.fixture
def chain():
    return Chain(network="mainnet")


@pytest.fixture
def services(chain, settings, monkeypatch):
    monkeypatch.setattr(service, "RETRIES", replace(service.RETRIES, sleep=lambda seconds: None))
    monkeypatch.setattr(issuer, "POLL_S", 0)
    with Services(chain) as services:
        point_at(services, settings)
        yield services


@pytest.fixture
def world(db, services):
    return ChainSeason(services)

"""A chain bot's side of the offers API. It trusts neither the site nor the other bot."""

import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from algosdk import encoding

from arena.algorand.clients.service import Declined
from arena.algorand.swaps import MAX_ROUNDS, Amount, BadGroup, Deal, check_group
from arena.algorand.transactions import NO_FALCON, Json, read_address, uint64
from zorlek.chain.wallet import Wallet
from zorlek.lib.api_client import LOCAL_SITE, ApiClient, NotFound
from zorlek.lib.errors import PlatformError, Refused
from zorlek.lib.http import parsing_answer
from zorlek.lib.text import printable

PAGE = 500
_WAITING = f"/offers/own?waiting=true&limit={PAGE}"


@dataclass(frozen=True)
class Offer:
    """`give` and `want` are the maker's."""

    id: int
    bot: str
    address: str
    give: Amount
    want: Amount
    is_private: bool
    counters: int | None
    message: str


class Settlement(NamedTuple):
    offer: Offer
    problem: str  # empty if the node took the group


class _OwnOffer(NamedTuple):
    offer: Offer
    to: str | None  # an address
    expires: float  # by this machine's clock


class Client:
    """A refusal raises `Refused`. A site or node that fails raises `PlatformError`."""

    def __init__(self, site: str, token: str, season: str, wallet: Wallet) -> None:
        self._api, self._season_path = ApiClient(site, token, timeout=20), f"/seasons/{season}"
        self.site, self.season, self.wallet = self._api.site, season, wallet
        # What this process offered. It signs only these terms, and each of them once.
        self._own_offers: dict[int, _OwnOffer] = {}

    @classmethod
    def from_environment(cls, season: str, *, mainnet: bool = False) -> Self:
        site = os.environ.get("ZORLEK_SITE_URL") or LOCAL_SITE
        token = os.environ.get("ZORLEK_TOKEN", "")
        return cls(site, token, season, Wallet.from_environment(mainnet=mainnet))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._api.close()
        self.wallet.node.close()

    def is_registered(self) -> bool:
        """It also checks that the season and the node are on the wallet's network."""
        with parsing_answer("site"):
            season = self._get("")
            if season["format"] != "chain":
                raise Refused(f"{self.season} is not a chain season: its bots are uploaded.")
            if (network := season["rules"]["network"]) != self.wallet.network:
                raise Refused(
                    f"{self.season} is on {network!s:.10}, and this bot is set to "
                    f"{self.wallet.network}. It uses mainnet, and real money, only with --mainnet."
                )
            self.wallet.parameters()
            try:
                entry = self._get("/registration")
            except NotFound:
                return False
            if entry["address"] != self.wallet.address:
                raise Refused(f"You entered {self.season} with another address than this key's.")
            return True

    def register(self, name: str, *, attest: bool) -> None:
        """`attest` makes the statements of the season's entry form: age, own work and terms."""
        wallet = self.wallet
        with parsing_answer("site"):
            if not wallet.is_funded():
                # An entry keeps its address, so a wrong one must be caught first.
                raise Refused(f"{wallet.address} has no ALGO. Fund it first. {NO_FALCON}")
            asked = self._post("/challenges", address=wallet.address)
            opening = (
                f"Enter {wallet.address} on Algorand {wallet.network} in the season {self.season}"
                f" at {self.site} for account "
            )
            ending = r"\d+\. Nonce [0-9a-f]+\. Expires [-\dT:]+Z\."
            if not re.fullmatch(re.escape(opening) + ending, asked["message"]):
                raise Refused(
                    f"The challenge is not for this address and season at {self.site}, so it was "
                    f"not signed. Check ZORLEK_SITE_URL. It reads: {asked['message']!a:.300}"
                )
            proof = {"nonce": asked["nonce"], "signature": wallet.sign_text(asked["message"])}
            self._post("/registrations", **proof, name=name, adult=attest, own_work=attest)

    def offers(self) -> list[Offer]:
        """The newest 500 that this bot may accept. Their terms are only what the site says."""
        with parsing_answer("site"):
            return [_offer(item) for item in self._get(f"/offers?limit={PAGE}")["items"]]

    @property
    def own_offers(self) -> list[Offer]:
        """Those that this process made, and would still sign."""
        return [each.offer for each in self._own_offers.values() if time.time() < each.expires]

    def post(
        self, give: Amount, want: Amount, *, to: str | None = None, ttl: int = 60, message: str = ""
    ) -> Offer:
        """Offer to all, or `to` one bot by its slug."""
        return self._make_offer("/offers", give, want, ttl, message, None, to=to)

    def counter(
        self, offer: Offer, give: Amount, want: Amount, *, ttl: int = 60, message: str = ""
    ) -> Offer:
        """`give` is what this bot would give."""
        path = f"/offers/{offer.id}/counter"
        return self._make_offer(path, give, want, ttl, message, offer.address)

    def withdraw(self, offer: Offer) -> None:
        self._own_offers.pop(offer.id, None)
        self._post(f"/offers/{offer.id}/withdraw")

    def accept(self, offer: Offer) -> None:
        """Sign this bot's half of exactly these terms. The maker then has about 90 s to send it."""
        self.wallet.prepare(give=offer.want, get=offer.give)
        deal = Deal(offer.id, offer.address, self.wallet.address, offer.give, offer.want)
        makers, own = deal.group(self.wallet.parameters())
        group = [encoding.msgpack_encode(makers), self.wallet.sign(own)]
        self._post(f"/offers/{offer.id}/accept", group=group)

    def settle(self) -> list[Settlement]:
        """Check, sign and send each accepted offer of this bot's. Call it every few seconds."""
        with parsing_answer("site"):
            items = self._get(_WAITING)["items"]
            listed = {uint64(item["id"]): item for item in items}
            accepted = [pk for pk, item in listed.items() if item["status"] == "accepted"]
        # The site no longer lists one that was countered, withdrawn or ran out.
        self._own_offers = {pk: each for pk, each in self._own_offers.items() if pk in listed}
        return [self._settle(listed[pk]) for pk in accepted if pk in self._own_offers]

    def withdraw_all(self) -> None:
        """Includes offers from before a restart, which this process would never sign."""
        self._own_offers.clear()
        with parsing_answer("site"):
            for item in self._get(_WAITING)["items"]:
                if item["maker"]["address"] == self.wallet.address and item["status"] == "open":
                    self.withdraw(_offer(item))

    def _make_offer(
        self,
        path: str,
        give: Amount,
        want: Amount,
        ttl: int,
        message: str,
        address: str | None,
        **more: str | None,
    ) -> Offer:
        self.wallet.prepare(give, want)
        expires, legs = time.time() + ttl, {"give": give._asdict(), "want": want._asdict()}
        with parsing_answer("site"):
            shown = self._post(path, **legs, ttl=ttl, message=message, **more)
            address = address or (read_address(shown["to"]["address"]) if more.get("to") else None)
            said = _offer(shown)
        own = self.wallet.address
        offer = Offer(said.id, said.bot, own, give, want, bool(address), said.counters, message)
        self._own_offers[offer.id] = _OwnOffer(offer, address, expires)
        return offer

    def _settle(self, item: Json) -> Settlement:
        params = self.wallet.parameters()
        made = self._own_offers.pop(item["id"])  # before signing, so that it is never signed twice
        offer = made.offer
        try:
            with parsing_answer("site"):
                taker, group = read_address(item["taker"]["address"]), list(item["group"])
            if made.to not in (None, taker) or time.time() >= made.expires:
                raise BadGroup("comes too late, or from a bot that the offer was not made to")
            deal = Deal(offer.id, offer.address, taker, offer.give, offer.want)
            own = check_group(deal, group, self.wallet.network, self.wallet.max_fee)
            if own.genesis_hash != params.gh:
                raise BadGroup("is for another network")
            if not params.first < own.last_valid_round <= params.first + MAX_ROUNDS:
                raise BadGroup("is not valid now")
        except (BadGroup, PlatformError) as fault:
            return self._decline(offer, str(fault))
        try:
            self.wallet.node.send([self.wallet.sign(own), group[1]])
        except Declined as refusal:
            return self._decline(offer, str(refusal))
        except PlatformError as error:
            return Settlement(offer, f"It may or may not have been sent. {error}")
        return Settlement(offer, "")

    def _decline(self, offer: Offer, problem: str) -> Settlement:
        with suppress(Refused, PlatformError):
            self.withdraw(offer)
        return Settlement(offer, problem)

    def _get(self, path: str) -> Json:
        return self._api.get(self._season_path + path)

    def _post(self, path: str, /, **body: Any) -> Json:
        return self._api.post(self._season_path + path, json=body or None)


def _offer(item: Json) -> Offer:
    give, want = (
        Amount(uint64(item[side]["asset"]), uint64(int(item[side]["amount"])))
        for side in ("give", "want")
    )
    return Offer(
        id=uint64(item["id"]),
        bot=printable(item["maker"]["bot"]),
        address=read_address(item["maker"]["address"]),
        give=give,
        want=want,
        is_private=item["to"] is not None,
        counters=item["counters"],
        message=printable(item["message"]),
    )

"""Quotes one asset against ALGO in a chain season, haggles over others' quotes, and settles.

It runs on your machine, and signs with the key in ALGORAND_MNEMONIC. It prices from the asset's
Tinyman pool, through your own node, so the site cannot talk it into a bad deal.
"""

import argparse
import logging
import random
import sys
import time
from fractions import Fraction

from zorlek.chain import ALGO, Amount, Client, InputError, Offer, PlatformError, Refused

USDC = {"testnet": 10_458_941, "mainnet": 31_566_704}

log = logging.getLogger("bot")


class Trader:
    lot = 2_000_000  # microALGO in a trade. Under 1 ALGO a side, it would not be a match.
    margin = 0.01  # the edge that it opens with
    patience = 0.003  # the loss that it will take on a haggled price, to get a match
    max_share = 0.8  # the largest share of its value that it will hold in one of the two
    ttl = 60

    def __init__(self, client: Client, asset: int) -> None:
        self.client, self.asset = client, asset
        self.answered: set[int] = set()
        self.price = self.quoted_at = Fraction(0)
        self.held = {ALGO: 0, asset: 0}

    def step(self) -> None:
        client = self.client
        self.price, balances = self.fair_price(), client.wallet.balances()
        self.held = {asset: balances.get(asset, 0) for asset in self.held}
        # Nothing binds a maker until it signs, so a stale quote is pulled before that.
        if abs(self.price - self.quoted_at) > self.price * self.margin / 4:
            for offer in client.own_offers:
                client.withdraw(offer)
            self.quoted_at = self.price
        for done in client.settle():
            log.info("Offer %s: %s", done.offer.id, done.problem or "signed and sent.")
        offers = client.offers()
        fresh = [offer for offer in offers if offer.id not in self.answered and self.suits(offer)]
        self.answered &= {offer.id for offer in offers}
        if fresh:  # one a step, so that it never owes more than it has counted on
            best = max(fresh, key=lambda offer: (offer.is_private, self.edge(offer)))
            self.answered.add(best.id)
            self.answer(best)
        if all(offer.is_private for offer in client.own_offers):
            self.quote()

    def fair_price(self) -> Fraction:
        """MicroALGO for one base unit. A better price than the next bot's is how to win."""
        price = self.client.wallet.pool_price(self.asset)
        if price is None:
            raise Refused(f"Asset {self.asset} has no deep Tinyman pool. Try another --asset.")
        return price

    def answer(self, offer: Offer) -> None:
        edge = self.edge(offer)
        for own in self.client.own_offers:
            if own.id == offer.counters:  # it was countered, so take it down
                self.client.withdraw(own)
        if edge >= (-self.patience if offer.counters else self.margin / 2):
            self.client.accept(offer)
            log.info("Accepted offer %s from %s, at %+.2f%%.", offer.id, offer.bot, 100 * edge)
        elif not offer.counters:  # one counter is enough
            ask = random.uniform(0, self.margin / 2)
            give = self.amount(offer.want.asset, self.worth(offer.give) / (1 + ask))
            self.client.counter(offer, give, offer.give, ttl=self.ttl, message="Meet me here.")

    def quote(self) -> None:
        """Offer whichever of the two it holds more of."""
        give, want = sorted(self.held, key=self.holding, reverse=True)
        wanted = self.amount(want, self.lot * (1 + self.margin))
        self.client.post(self.amount(give, self.lot), wanted, ttl=self.ttl)

    def suits(self, offer: Offer) -> bool:
        """Anyone can name an asset USDC, so only the id counts."""
        if {offer.give.asset, offer.want.asset} != self.held.keys():
            return False
        total = sum(map(self.holding, self.held))
        after = self.holding(offer.give.asset) + self.worth(offer.give)
        can_pay = offer.want.amount <= self.held[offer.want.asset]
        is_usual = self.lot / 2 < self.worth(offer.give) <= 2 * self.lot
        return can_pay and is_usual and after <= self.max_share * total

    def edge(self, offer: Offer) -> float:
        """What this bot would gain by accepting, as a share of what it would pay."""
        return self.worth(offer.give) / max(self.worth(offer.want), 1) - 1

    def holding(self, asset: int) -> float:
        return self.worth(Amount(asset, self.held[asset]))

    def worth(self, leg: Amount) -> float:
        return float(leg.amount * (1 if leg.asset == ALGO else self.price))

    def amount(self, asset: int, worth: float) -> Amount:
        return Amount(asset, round(worth / (1 if asset == ALGO else self.price)))


def run(options: argparse.Namespace) -> None:
    with Client.from_environment(options.season, mainnet=options.mainnet) as client:
        if not client.is_registered():
            if not (options.name and options.attest):
                raise Refused("You have not entered this season. Add --name and --attest.")
            client.register(options.name, attest=True)
        log.info("Trading as %s on %s. Ctrl-C stops.", client.wallet.address, client.wallet.network)
        client.withdraw_all()
        trader = Trader(client, options.asset or USDC[client.wallet.network])
        try:
            while True:
                try:
                    trader.step()
                except (Refused, PlatformError) as problem:
                    log.warning("%s", problem)
                time.sleep(options.pause)
        except KeyboardInterrupt:
            client.withdraw_all()


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("season", help="Its slug, as in /seasons/SLUG/.")
    parser.add_argument("--name", help="The bot's name, for the first run.")
    parser.add_argument(
        "--attest",
        action="store_true",
        help="I am 18 or over, unless the season waives that. The bot is my own work, not a thin "
        "wrapper on a signal service. I accept any terms and privacy notice of the site.",
    )
    parser.add_argument("--asset", type=int, help="What it trades against ALGO. Default: USDC.")
    parser.add_argument("--pause", type=float, default=10, help="Seconds between steps.")
    parser.add_argument("--mainnet", action="store_true", help="Trade real money.")
    try:
        run(parser.parse_args())
    except (InputError, PlatformError, Refused) as problem:
        sys.exit(str(problem))


if __name__ == "__main__":
    main()

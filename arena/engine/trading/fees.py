"""Fee models: what a fill costs. Rates, prices and fees are in millionths."""

from decimal import Decimal

from seasons.rules import ONE, micros


class PriceFee:
    """A share of the price paid, rounded up to a millionth."""

    def __init__(self, rate: Decimal) -> None:
        self.rate = micros(rate)

    def on(self, price: int, size: int) -> int:
        return self.rate and -(-self.rate * price * size // ONE)


class VarianceFee(PriceFee):
    """A share of p(1 - p), so that YES and NO cost the same to trade."""

    def on(self, price: int, size: int) -> int:
        return self.rate and -(-self.rate * (price * (ONE - price)) * size // (ONE * ONE))


FEE_MODELS = {"price": PriceFee, "variance": VarianceFee}  # by `Rules.fee_basis`

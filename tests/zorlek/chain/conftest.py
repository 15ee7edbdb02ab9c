from tests.support.algorand.bots import market

__all__ = ["market"]

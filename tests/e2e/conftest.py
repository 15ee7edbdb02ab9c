"""Only these tests get a browser."""

from tests.support.algorand.bots import market
from tests.support.browser import browser, page

__all__ = ["browser", "market", "page"]

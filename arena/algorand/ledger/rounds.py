"""The transactions of some consecutive rounds, fetched in whichever way takes fewer requests."""

from collections import defaultdict
from itertools import islice

from arena.algorand.clients.indexer import Indexer
from arena.algorand.transactions import Transaction, in_order
from zorlek.lib.errors import PlatformError

FEW_ADDRESSES = 30
SCAN_ROUNDS = 120  # about five and a half minutes
MAX_TRANSACTIONS = 30_000  # held in memory from one feed


class TooBusy(PlatformError):
    """Try fewer rounds."""


class Rounds:
    """Rounds `first` to `last`. Each address gets the same list, whichever way it came.

    Asking each account's own feed costs a request or two an address. Reading every transaction
    on the network costs a few, however many addresses there are, but only suits a short stretch.
    """

    def __init__(self, indexer: Indexer, first: int, last: int, addresses: int) -> None:
        self.first, self.last = first, last
        self._indexer = indexer
        self._feeds: dict[str, list[Transaction]] = defaultdict(list)
        self._scanned = addresses > FEW_ADDRESSES and last - first < SCAN_ROUNDS and self._scan()

    def of(self, address: str) -> list[Transaction]:
        """Those that name the account, oldest first."""
        if not self._scanned and address not in self._feeds:
            self._feeds[address] = [each for each in self._read(address) if address in each.named]
        return self._feeds[address]

    def _scan(self) -> bool:
        try:
            everything = self._read(None)
        except TooBusy:
            return False
        for transaction in everything:
            for address in transaction.named:
                self._feeds[address].append(transaction)
        return True

    def _read(self, address: str | None) -> list[Transaction]:
        found = self._indexer.transactions(address, self.first, self.last)
        if address and self.first == self.last:
            return in_order(found)
        transactions = list(islice(found, MAX_TRANSACTIONS + 1))
        if len(transactions) > MAX_TRANSACTIONS:
            raise TooBusy(f"Rounds {self.first} to {self.last} hold too many transactions.")
        return in_order(transactions)

"""What a chain bot imports. It runs on the builder's own machine, where the key stays."""

from arena.algorand.swaps import Amount, BadGroup
from arena.algorand.transactions import ALGO
from zorlek.chain.client import Client, Offer, Settlement
from zorlek.chain.wallet import Wallet
from zorlek.lib.errors import InputError, PlatformError, Refused

__all__ = [
    "ALGO",
    "Amount",
    "BadGroup",
    "Client",
    "InputError",
    "Offer",
    "PlatformError",
    "Refused",
    "Settlement",
    "Wallet",
]

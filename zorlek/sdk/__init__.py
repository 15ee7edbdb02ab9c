"""What bots import. Standard library only: this is all of the project that enters the sandbox."""

from zorlek.sdk.compiled import prefer_compiled

prefer_compiled(__path__)

from zorlek.sdk.bars import Bar
from zorlek.sdk.orders import Order
from zorlek.sdk.records import (
    Fill,
    Market,
    Offer,
    OpenOrder,
    Position,
    Rejection,
    Rules,
    Tick,
)
from zorlek.sdk.state import LookaheadError, State

__all__ = [
    "Bar",
    "Fill",
    "LookaheadError",
    "Market",
    "Offer",
    "OpenOrder",
    "Order",
    "Position",
    "Rejection",
    "Rules",
    "State",
    "Tick",
]

"""Parses a bot's reply, which is untrusted. A malformed one loses that call and no more."""

import json
from typing import Any, NamedTuple

from zorlek.lib.text import printable
from zorlek.sdk.orders import Order
from zorlek.sdk.session import MAX_INTERVAL
from zorlek.sdk.wire import MAX_ITEMS, MAX_REPLY, MAX_TEXT, encode

_FIELDS = len(Order._fields)
_GARBLED = "The bot's answer could not be read."


class Answer(NamedTuple):
    orders: list[list[Any]]  # each has the fields of an `OrderRequest`
    orders_json: str  # for the journal; empty if there are none
    chat: str | None


class Failed(Exception):
    """The bot is alive but gave no usable answer. The message is a public sentence."""


def read_answer(reply: bytes) -> Answer:
    text, value = _parse(reply)
    said = None
    if type(value) is dict:
        said, value = value.get("say"), value.get("orders")
        if not isinstance(said, str) or not _are_orders(value, flat=False):
            raise Failed(_GARBLED)
        try:
            text = encode(value)
        except ValueError:  # a number too large for a float
            raise Failed(_GARBLED) from None
    elif not _are_orders(value, flat="{" not in text and text.count("[") == len(value) + 1):
        raise Failed(_GARBLED)
    return Answer(value, text if value else "", said)


def read_interval(reply: bytes) -> int:
    _, value = _parse(reply)
    interval = value.get("ready") if isinstance(value, dict) else None
    if type(interval) is not int or not 1 <= interval <= MAX_INTERVAL:
        raise Failed(_GARBLED)
    return interval


def _no_constant(name: str) -> None:
    raise ValueError(name)


_decode = json.JSONDecoder(parse_constant=_no_constant).raw_decode


def _parse(reply: bytes) -> tuple[str, Any]:
    try:
        text = reply[: MAX_REPLY + 1].decode("ascii")
        value, end = _decode(text)
    except (ValueError, RecursionError):
        raise Failed(_GARBLED) from None
    # The text goes into the journal as it is, so it must be one value on one line.
    if end != len(reply) or "\n" in text or "\r" in text or type(value) not in (list, dict):
        raise Failed(_GARBLED)
    if type(value) is dict and "error" in value:
        sentence = value["error"] if isinstance(value["error"], str) else _GARBLED
        raise Failed(printable(sentence[:MAX_TEXT]).strip())
    return text, value


def _are_orders(value: Any, flat: bool) -> bool:
    """`flat` says that no field can be a list or an object, which spares looking at each."""
    if type(value) is not list or len(value) > MAX_ITEMS + 1:
        return False
    for order in value:
        if type(order) is not list or len(order) != _FIELDS:
            return False
    return flat or all(_is_field(field) for order in value for field in order)


def _is_field(field: object) -> bool:
    if isinstance(field, list):
        return len(field) == 1 and isinstance(field[0], str)
    return not isinstance(field, dict)

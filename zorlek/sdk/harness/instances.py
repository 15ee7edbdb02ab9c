"""Pickles instances of the bot's own classes, running as little of its code as it can."""

from enum import Enum
from types import FunctionType
from typing import Any

from zorlek.sdk.harness.layout import FOLDER

_HOOKS = ("__getstate__", "__setstate__", "__reduce__", "__reduce_ex__")
_BUILT_IN_PYTHON = 1 << 9  # in a class's `__flags__`

Attributes = tuple[dict[str, Any] | None, dict[str, Any]]  # its `__dict__`, and its slots


def is_own(function: object) -> bool:
    return isinstance(function, FunctionType) and function.__code__.co_filename.startswith(FOLDER)


def reducer_for(kind: type, hooks: bool) -> Any:
    """With `hooks`, the class's own `__getstate__` and the like are obeyed."""
    if issubclass(kind, Enum):
        return _reduce_member
    overridden = [name for name in _HOOKS if getattr(kind, name, 0) != getattr(object, name, 0)]
    own = [name for name in overridden if is_own(getattr(kind, name))]
    plain = own == overridden and _is_plain(kind)
    if hooks and own:
        return _reduce_by_hook if plain and set(own) <= set(_HOOKS[:2]) else None
    return reduce_plain if plain else _reduce_subclass


def _is_plain(kind: type) -> bool:
    """Whether an instance is nothing but its attributes, unlike a list or an exception."""
    makers = (vars(base).get("__new__") for base in kind.__mro__[:-1])
    in_python = all(base.__flags__ & _BUILT_IN_PYTHON for base in kind.__mro__[:-1])
    return in_python and all(maker is None or type(maker) is staticmethod for maker in makers)


def blank(kind: type) -> Any:
    return object.__new__(kind)


def attributes_of(instance: Any) -> Attributes:
    """The `__dict__` itself and no copy, since it may be shared."""
    kind: Any = type(instance)
    named = object.__getattribute__(instance, "__dict__") if kind.__dictoffset__ else None
    state = object.__getstate__(instance) if hasattr(kind, "__slots__") else None
    return named, state[1] if isinstance(state, tuple) else {}


def set_attributes(instance: Any, attributes: Attributes) -> None:
    named, slots = attributes
    if named is not None:
        object.__setattr__(instance, "__dict__", named)
    for name, value in slots.items():
        object.__setattr__(instance, name, value)


def reduce_plain(instance: Any) -> Any:
    return blank, (type(instance),), attributes_of(instance), None, None, set_attributes


def _reduce_by_hook(instance: Any) -> Any:
    # Many hooks delete from `self.__dict__`, so it is given a copy of the object.
    copy, (named, slots) = blank(type(instance)), attributes_of(instance)
    set_attributes(copy, (None if named is None else dict(named), slots))
    return blank, (type(instance),), copy.__getstate__()


def _reduce_subclass(instance: Any) -> Any:
    """As its base class pickles it, and with the attributes that many of those leave out."""
    reduced, attributes = instance.__reduce_ex__(5), attributes_of(instance)
    if isinstance(reduced, str) or attributes == (None, {}):
        return reduced
    function, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
    return function, arguments, (state, attributes), items, pairs, _set_both


def _set_both(instance: Any, states: tuple[Any, Attributes]) -> None:
    state, attributes = states
    if state is not None and hasattr(type(instance), "__setstate__"):
        instance.__setstate__(state)
    set_attributes(instance, attributes)


def _reduce_member(member: Any) -> Any:
    """The fresh import's member, with this one's attributes. A mix of flags has no name."""
    kind = type(member)
    named = member._name_ in kind.__members__
    found = (_member, (kind, member._name_)) if named else (kind, (member._value_,))
    return *found, attributes_of(member), None, None, set_attributes


def _member(kind: type[Enum], name: str) -> Enum:
    return kind[name]

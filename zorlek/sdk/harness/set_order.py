"""Keeps a set's iteration order.

That order follows the set's hash table, which depends on all that was ever added and removed.
Pickle builds a new table, so this copies the old one's layout, through CPython's `PySetObject`.
"""

import ctypes
from array import array
from typing import Any, NamedTuple

_SMALL = 8  # a table of this many slots lies inside the set itself
_REMOVED = ctypes.c_ssize_t.in_dll(ctypes.pythonapi, "_PySet_Dummy").value
_allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t)(("PyMem_Malloc", ctypes.pythonapi))
_free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyMem_Free", ctypes.pythonapi))


class _SetObject(ctypes.Structure):
    _fields_ = (
        ("head", ctypes.c_byte * object.__basicsize__),
        ("fill", ctypes.c_ssize_t),
        ("used", ctypes.c_ssize_t),
        ("mask", ctypes.c_ssize_t),
        ("table", ctypes.c_void_p),  # each slot is a member's address and its hash
        ("hash", ctypes.c_ssize_t),
        ("finger", ctypes.c_ssize_t),  # where `pop` looks next
        ("small_table", ctypes.c_ssize_t * (2 * _SMALL)),
    )


class Layout(NamedTuple):
    size: int
    finger: int
    members: list[Any]
    hashes: list[int]
    slots: list[int]
    removed: list[int]  # the slots that a removed member left


def layout_of(members: set[Any] | frozenset[Any]) -> Layout:
    raw = _SetObject.from_address(id(members))
    table = array("q", ctypes.string_at(raw.table, 16 * (raw.mask + 1)))
    addresses = table[::2]
    slots = [slot for slot, address in enumerate(addresses) if address not in (0, _REMOVED)]
    removed = [slot for slot, address in enumerate(addresses) if address == _REMOVED]
    hashes = [table[2 * slot + 1] for slot in slots]
    return Layout(raw.mask + 1, raw.finger, _walk(members), hashes, slots, removed)


def rearrange(members: set[Any] | frozenset[Any], layout: Layout) -> None:
    """A set of objects that are hashed by address is left alone: its order differs in every run."""
    held = {member: member for member in _walk(members)}
    if len(held) != len(layout.members) or [*map(hash, layout.members)] != layout.hashes:
        return
    table = array("q", bytes(16 * layout.size))
    for member, hashed, slot in zip(layout.members, layout.hashes, layout.slots, strict=True):
        table[2 * slot], table[2 * slot + 1] = id(held[member]), hashed
    for slot in layout.removed:
        table[2 * slot], table[2 * slot + 1] = _REMOVED, -1
    raw, data = _SetObject.from_address(id(members)), table.tobytes()
    old, small = raw.table, ctypes.addressof(raw.small_table)
    new = small if layout.size == _SMALL else _allocate(len(data))
    if not new:
        raise MemoryError
    ctypes.memmove(new, data, len(data))
    raw.table, raw.mask, raw.finger = new, layout.size - 1, layout.finger
    raw.fill = len(layout.slots) + len(layout.removed)
    if old != small:
        _free(old)


def _walk(members: set[Any] | frozenset[Any]) -> list[Any]:
    """Without calling a subclass's own `__iter__`."""
    return list(set.__iter__(members) if isinstance(members, set) else frozenset.__iter__(members))

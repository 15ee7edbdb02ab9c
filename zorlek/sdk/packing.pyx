"""`packing.py` in C."""

from cpython.object cimport PyTypeObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_SET_ITEM
from libc.stdint cimport int32_t, int64_t

from zorlek.sdk import orders, records, wire

cdef extern from "Python.h":
    object PyType_GenericAlloc(PyTypeObject*, Py_ssize_t)

cdef type Order = orders.Order, Tick = records.Tick

cdef enum:
    FLOATS = 7
    MAX_CHARACTERS = 16_384
    MAX_PRICES = 4_096

# The layout of `wire.ROW`.
cdef struct Row:
    int64_t ts
    int32_t number
    int32_t paid
    double floats[FLOATS]

cdef struct Text:
    Py_ssize_t length
    char characters[MAX_CHARACTERS]

# Formatting a float costs more than the rest of its order, and bots repeat prices, so cache them.
cdef dict encoded_prices = {}


def apply_rows(dict ticks, bytes rows, dict ids):
    cdef const Row* packed = <const Row*><const char*>rows
    cdef Py_ssize_t row, place
    for row in range(len(rows) // <Py_ssize_t>sizeof(Row)):
        if not row or packed[row].ts != packed[row - 1].ts:
            ts = packed[row].ts
        name = ids.get(packed[row].number)
        if name is None:
            continue
        tick = PyType_GenericAlloc(<PyTypeObject*>Tick, FLOATS + 3)
        put(tick, 0, ts)
        put(tick, 1, name)
        for place in range(FLOATS):
            put(tick, 2 + place, packed[row].floats[place])
        put(tick, 2 + FLOATS, packed[row].floats[0] if packed[row].paid else None)
        ticks[name] = tick


cdef inline void put(tick, Py_ssize_t place, value) noexcept:
    Py_INCREF(value)
    PyTuple_SET_ITEM(tick, place, value)


def json_of(list orders, encode=wire.encode):
    """Whatever is unusual or long is left to the standard library's encoder."""
    cdef Text text
    text.length = 0
    if orders and add_orders(&text, orders):
        return text.characters[:text.length].decode("ascii")
    return encode(orders)


# Each of these returns False if the orders need the standard encoder.

cdef bint add_orders(Text* text, list orders):
    cdef Py_ssize_t place
    for order in orders:
        if type(order) is not Order or not add(text, ",[" if text.length else "[["):
            return False
        for place in range(len(<tuple>order)):
            if (place and not add(text, ",")) or not add_field(text, (<tuple>order)[place]):
                return False
        if not add(text, "]"):
            return False
    return add(text, "]")


cdef bint add_field(Text* text, value):
    cdef Py_UCS4 letter
    if type(value) is str:
        for letter in <str>value:
            if not " " <= letter <= "~" or letter in '"\\':
                return False
        return add(text, '"') and add(text, <str>value) and add(text, '"')
    if value is None:
        return add(text, "null")
    if type(value) is bool:
        return add(text, "true" if value else "false")
    if type(value) is float and 0 < <double>value < 1:
        return add(text, encoded_prices.get(value) or encode_price(value))
    return type(value) in (int, float) and 0 <= value <= 1_000_000_000 and add(text, repr(value))


cdef str encode_price(price):
    if len(encoded_prices) == MAX_PRICES:
        encoded_prices.clear()
    return encoded_prices.setdefault(price, repr(price))


cdef inline bint add(Text* text, str ascii_only):
    cdef Py_UCS4 letter
    if len(ascii_only) > MAX_CHARACTERS - text.length:
        return False
    for letter in ascii_only:
        text.characters[text.length] = <char>letter
        text.length += 1
    return True

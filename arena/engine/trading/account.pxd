# Cash and holdings have no bound, so they stay Python ints.

cimport cython
from libc.stdint cimport int64_t


@cython.final
cdef class Position:
    cdef public object yes, no, reserved_yes, reserved_no, cost
    cdef public int64_t bid_yes, bid_no

    cpdef free(self, outcome)
    cpdef held_or_bid(self, outcome)
    cpdef tuple to_wire(self)


@cython.final
cdef class Account:
    cdef public object cash, reserved, fees, traded_today
    cdef public int64_t fills_today, max_position
    cdef public list fills, unseen_fills
    cdef public dict positions, moved
    cdef public bint changed
    cdef public set paired
    cdef public object _journal, _write
    cdef public dict _quoted

    @cython.locals(position=Position, ts=int64_t, size=int64_t, price=int64_t, gained=int64_t)
    cpdef fill(self, fill)
    @cython.locals(position=Position)
    cpdef reserve_shares(self, market_id, outcome, size)
    @cython.locals(position=Position)
    cpdef count_bid(self, market_id, outcome, int64_t size)
    @cython.locals(position=Position, used=int64_t)
    cpdef require_room(self, market_id, outcome, int64_t size)
    cpdef require_rate(self)
    cpdef require_shares(self, market_id, outcome, size)
    cpdef merge(self)
    @cython.locals(position=Position)
    cdef _redeem(self, market_id, yes, no, paid)
    cdef _note_change(self, market_id, Position position)

# A checked price times a checked size fits 64 bits. Fees and expiries may not, and stay Python's.

cimport cython
from libc.stdint cimport int64_t

cimport arena.engine.validation as terms
from arena.engine.account cimport Account
from arena.engine.book cimport Book
from arena.engine.window cimport Window

cdef int64_t ONE, GRID, MAX_KEY, MAX_OPEN, _FEW_ROWS, _SHOWN


@cython.final
cdef class Broker:
    cdef dict orders, _left
    cdef object next_expiry, _taker_fee, _maker_fee, _serial
    cdef Account _account
    cdef Book _book
    cdef int64_t _buffer
    cdef int64_t[::1] _highest_ask, _lowest_bid

    @cython.locals(
        account=Account, book=Book, window=Window, orders=dict, row=Py_ssize_t, number=Py_ssize_t,
        keyed=bint, buying=bint, yes=bint, plain_key=bint, plain_size=bint, can_rest=bint,
        at_ask=bint, limit=int64_t, level=int64_t, best=int64_t, quote=int64_t, price=int64_t,
        size=int64_t, taken=int64_t, left=int64_t,
    )
    cdef place(self, ts, list order)

    @cython.locals(
        window=Window, crossing=dict, place=Py_ssize_t, row=Py_ssize_t, number=Py_ssize_t, ts=int64_t,
    )
    cdef sweep(self, Py_ssize_t start, Py_ssize_t stop, bint merging)

    @cython.locals(order=tuple)
    cdef tuple news(self, bint whole)

    @cython.locals(
        account=Account, book=Book, window=Window, orders=dict, order=tuple, row=Py_ssize_t,
        number=Py_ssize_t, at_ask=bint, crossed=bint, limit=int64_t, level=int64_t, best=int64_t,
        size=int64_t, left=int64_t,
    )
    cdef _fill_resting(self, ts, dict crossing, bint merging)

    cdef _release(self, tuple order)

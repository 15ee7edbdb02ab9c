# A checked price times a checked size fits 64 bits. Fees and expiries may not, so they stay Python ints.

cimport cython
from libc.stdint cimport int64_t

from arena.engine.trading cimport validation
from arena.engine.trading.account cimport Account
from arena.engine.trading.book cimport Book
from arena.engine.trading.fees cimport PriceFee
from arena.engine.trading.fill_models cimport QuoteModel
from arena.engine.trading.orders cimport OrderRequest, RestingOrder
from arena.engine.window cimport Window

cdef int64_t ONE, GRID, MAX_OPEN, _FEW_ROWS


@cython.final
cdef class Broker:
    cdef public dict orders, _left, _market_fees
    cdef public bint _has_market_fees
    cdef public object next_expiry, _serial
    cdef public PriceFee _taker_fee, _maker_fee
    cdef public QuoteModel _model
    cdef public Account _account
    cdef public Book _book
    cdef public int64_t _buffer
    cdef public int64_t[::1] _highest_bid, _lowest_ask

    @cython.locals(
        account=Account, book=Book, window=Window, orders=dict, row=Py_ssize_t,
        order=RestingOrder, buying=bint, yes=bint, can_rest=bint, worst=int64_t,
        at_ask=bint, limit=int64_t, level=int64_t, best=int64_t, quote=int64_t, price=int64_t,
        size=int64_t, taken=int64_t, left=int64_t,
    )
    cdef place(self, ts, OrderRequest request)

    @cython.locals(
        window=Window, model=QuoteModel, reached=dict, place=Py_ssize_t, row=Py_ssize_t,
        number=Py_ssize_t, ts=int64_t,
    )
    cdef sweep(self, Py_ssize_t start, Py_ssize_t stop, bint merging)

    @cython.locals(order=RestingOrder)
    cdef tuple news(self, bint whole)

    cdef PriceFee _taker_fee_in(self, Py_ssize_t number)
    @cython.locals(number=Py_ssize_t)
    cdef _watch(self, RestingOrder order)
    @cython.locals(model=QuoteModel, orders=list, order=RestingOrder, number=Py_ssize_t, size=int64_t)
    cdef _fill_resting(self, ts, dict rows, bint merging)
    @cython.locals(account=Account, price=int64_t)
    cdef _fill(self, ts, RestingOrder order, int64_t size)
    cdef _release(self, RestingOrder order, int64_t keep=*)
    cdef _reservation(self, int64_t limit, int64_t size)

cimport cython
from libc.stdint cimport int32_t, int64_t

from arena.engine.trading.book cimport Book
from arena.engine.trading.orders cimport RestingOrder
from arena.engine.window cimport Window

cdef int64_t ONE, NO_TRADE


cdef class QuoteModel:
    cdef Book book
    cdef Window window
    cdef bint queue_moved
    cdef const int32_t[::1] low, high

    cdef enter(self, Window window)
    cdef int64_t from_quote(self, RestingOrder order, Py_ssize_t row)
    cdef list from_trades(self, list orders, dict rows)
    cdef update_queue(self, RestingOrder order, Py_ssize_t row)
    @cython.locals(window=Window, limit=int64_t)
    cdef bint crosses(self, RestingOrder order, Py_ssize_t row)


cdef class QueueModel(QuoteModel):
    cdef bint _has_trades
    cdef const int64_t[::1] _ticks
    cdef const int32_t[::1] _trade_prices
    cdef const double[::1] _trade_sizes

    cdef enter(self, Window window)
    @cython.locals(
        order=RestingOrder, row=Py_ssize_t, price=int64_t, lead=int64_t, traded=double,
        available=double, reached=list,
    )
    cdef list from_trades(self, list orders, dict rows)
    @cython.locals(window=Window, best=int64_t, shown=double, lead=int64_t)
    cdef update_queue(self, RestingOrder order, Py_ssize_t row)
    cdef _shorten(self, RestingOrder order, double queue)


cdef int64_t _lead(RestingOrder order, int64_t price)

cimport cython
from libc.stdint cimport int64_t

from arena.engine.trading.account cimport Account, Position
from arena.engine.trading.book cimport Book
from arena.engine.trading.broker cimport Broker
from arena.engine.trading.orders cimport OrderRequest

cdef int64_t NEVER, MAX_ITEMS


@cython.final
cdef class Simulator:
    cdef public Account account
    cdef public Book book
    cdef public Broker broker
    cdef public object desk_account, valuations, ledger, rejections
    cdef public int64_t due, orders_at, delay
    cdef public object _journal, _markets, _last_ts
    cdef public list _orders, _later_orders, _unseen_rejections, _fixed
    cdef public int64_t _opened
    cdef public dict rejection_examples, _resolutions
    cdef public set _outages

    cdef submit(self, int64_t ts, list orders)
    @cython.locals(book=Book)
    cpdef reach(self, int64_t ts, Py_ssize_t stop)
    @cython.locals(book=Book, broker=Broker, fixed=bint)
    cpdef open(self, int64_t ts, Py_ssize_t stop)
    @cython.locals(account=Account, moved=dict, position=Position)
    cpdef tuple news(self, bint whole=*, extras=*)
    cdef _finish(self, ts)
    cdef _schedule(self)
    @cython.locals(orders=list, later=list, index=Py_ssize_t, request=OrderRequest, rejected=list)
    cdef _apply(self, ts)

# Cash and shares have no bound, so they stay Python ints.

cimport cython

from arena.engine.trading.account cimport Account
from arena.engine.trading.book cimport Book


@cython.final
cdef class Holding:
    cdef public object shares, cash, payout, paid_at


@cython.final
cdef class EventLedger:
    cdef public Account _account
    cdef public Book _book
    cdef public dict _open, _paid
    cdef public object fills, _markets, _read, _spread, _closed_events
    cdef public double _variance, _largest_variance, _closed_pnl, _closed_squares

    @cython.locals(holding=Holding, marks=dict, before=double, after=double)
    cdef _post(self, dict holdings, list fills, stop)
    @cython.locals(held=Holding)
    cdef dict _marks(self, dict holdings, stop)
    @cython.locals(each=Holding)
    cdef double _variance_of(self, dict holdings, dict marks)


@cython.locals(p=double, deviation=double, chance=double, total=double, squares=double)
cpdef double event_variance(held, bint is_exclusive)

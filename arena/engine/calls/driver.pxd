cimport cython
from libc.stdint cimport int64_t

from arena.engine.trading.account cimport Account
from arena.engine.simulator cimport Simulator


cdef class BotDriver:
    cdef public object player
    cdef public object interval, built_ts, out_of_time_ts
    cdef public int64_t calls
    cdef public object _first_ts, _last_ts, _step, _opening, _journal, _losses, _history
    cdef public object _markets_shown, _shown, _down_until, _budget
    cdef public Simulator _simulator
    cdef public int64_t _fast_until

    @cython.locals(simulator=Simulator, account=Account, resting=dict, ts=int64_t)
    cpdef play(self, list calls, double deadline)

cimport cython

from arena.sandbox.meter cimport Meter


cdef class SandboxedBot:
    cdef object _package, _lock, _timeout, _factor, _log, _requests, _replies, _cpu_seconds
    cdef object _bars, _spent
    cdef readonly object plots
    cdef Meter _meter

    @cython.locals(meter=Meter, data=bytes, reply=bytes)
    cpdef bytes call(self, ts, rows, news)

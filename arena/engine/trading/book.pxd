cimport cython
from libc.stdint cimport int64_t

from arena.engine.window cimport Window

cdef int64_t UNRESOLVED


@cython.final
cdef class Book:
    cdef public Window window
    cdef public list ids, facts
    cdef public bytearray _left
    cdef public Py_ssize_t stop
    cdef public dict _search_keys, _taken

    @cython.locals(row=Py_ssize_t)
    cpdef Py_ssize_t open_row(self, market_id)
    cpdef mark(self, market_id, stop)

    @cython.locals(window=Window, shown=double, taken=int64_t, size=int64_t)
    cdef int64_t take(self, Py_ssize_t row, bint at_ask, int64_t wanted, bint dry_run=*)

cimport cython

cdef Py_ssize_t PAGE


@cython.final
cdef class Session:
    cdef readonly object ts, seed
    cdef object _folder, _history, _context, _on_tick
    cdef dict _ids, _ticks
    cdef tuple _news
    cdef list _said

    @cython.locals(known=tuple)
    cpdef bytes call(self, ts, rows, tuple news)

    cdef bytes _reply(self, orders)

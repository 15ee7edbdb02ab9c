cimport cython

cdef Py_ssize_t PAGE


@cython.final
cdef class Session:
    cdef readonly object ts, seed
    cdef object _folder, _history, _context, _on_tick
    cdef dict _ids, _ticks
    cdef object _account
    cdef list _said

    cpdef bytes call(self, ts, rows, tuple news)

    cdef bytes _reply(self, orders)

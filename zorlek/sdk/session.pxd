cimport cython

cdef Py_ssize_t PAGE


@cython.final
cdef class Session:
    cdef public object ts, seed
    cdef public object _folder, _history, _context, _on_tick
    cdef public dict _ids, _ticks
    cdef public object _account, _plotted
    cdef public list _said

    cpdef bytes call(self, ts, rows, tuple news)

    cdef bytes _reply(self, orders)

    cdef str _encode_orders(self, orders)

cimport cython
from libc.stdint cimport int64_t

cdef int64_t ONE


@cython.final
cdef class OrderRequest:
    cdef public object kind, market_id, side, size, limit, outcome
    cdef public object key, ttl, post_only, to, message, offer_id


@cython.final
cdef class RestingOrder:
    cdef public object id, serial, key, expires_at, market_id, side, outcome
    cdef public Py_ssize_t market_number
    cdef public int64_t limit, remaining, yes_limit
    cdef public double queue
    cdef public bint at_ask

    cpdef tuple to_wire(self)

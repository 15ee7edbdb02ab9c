cimport cython
from libc.stdint cimport int64_t

cdef int64_t ONE


@cython.final
cdef class OrderRequest:
    cdef readonly object kind, market_id, side, size, limit, outcome
    cdef readonly object key, ttl, post_only, to, message, offer_id


@cython.final
cdef class RestingOrder:
    cdef readonly object id, serial, key, expires_at, market_id, market_number, side, outcome
    cdef readonly int64_t limit, remaining, yes_limit
    cdef readonly bint at_ask

    cpdef tuple to_wire(self)

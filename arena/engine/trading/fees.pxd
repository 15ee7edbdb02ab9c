# A fee may not fit 64 bits, so the rate stays a Python int and makes each product one.

from libc.stdint cimport int64_t

cdef int64_t ONE


cdef class PriceFee:
    cdef readonly object rate

    cpdef on(self, int64_t price, int64_t size)


cdef class VarianceFee(PriceFee):
    cpdef on(self, int64_t price, int64_t size)

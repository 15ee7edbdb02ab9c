cimport cython
from libc.stdint cimport int64_t

cdef int64_t GRID, STEPS


@cython.locals(exact=double, steps=int64_t)
cpdef int64_t on_grid(price, bint buying, field=*)
cpdef int64_t shares(size)
cpdef check_choices(side, outcome, key)

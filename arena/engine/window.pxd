from libc.stdint cimport int32_t, int64_t, uint16_t


cdef class Window:
    cdef readonly object first_ts, last_ts, markets, rows, opening, find, unquoted
    cdef readonly const int64_t[::1] ts
    cdef readonly const uint16_t[::1] market
    cdef readonly const int32_t[::1] mark, bid, ask, payout
    cdef readonly const double[::1] bid_size, ask_size

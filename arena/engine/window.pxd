from libc.stdint cimport int32_t, int64_t, uint16_t


cdef class Window:
    cdef readonly object first_ts, last_ts, rows, opening, find, unquoted, next_row, first_rows
    cdef object _owner, _first_serial, _serials, _entered_ts, _dropped
    cdef readonly const int64_t[::1] ts
    cdef readonly const uint16_t[::1] market
    cdef readonly const int32_t[::1] mark, bid, ask, payout
    cdef readonly const double[::1] bid_size, ask_size

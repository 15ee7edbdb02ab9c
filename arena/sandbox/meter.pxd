from libc.stdint cimport int64_t


cdef class Meter:
    cdef public object process, period, ts, caller, verdict, cpu_seconds, waited_seconds, checkpoint_seconds
    cdef public int64_t calls
    cdef public bint waiting, needs_check
    cdef object _set_aside, _unsampled
    cdef object _timeout, _memory, _budget, _launching, _memory_checked_at, _call_seen, _peak_counts, _lock

cimport cython


cdef class Journal:
    cdef public list unlinked
    cdef public list _lines
    cdef public str _head

    @cython.locals(head=str, text=str, lines=list)
    cdef _link(self)

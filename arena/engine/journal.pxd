cimport cython


cdef class Journal:
    cdef public list unlinked
    cdef list _lines
    cdef str _head

    @cython.locals(head=str, text=str, lines=list)
    cdef _link(self)

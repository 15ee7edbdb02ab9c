cimport cython

@cython.locals(text=str)
cpdef read_answer(bytes reply)
@cython.locals(text=str)
cdef tuple _parse(bytes reply)

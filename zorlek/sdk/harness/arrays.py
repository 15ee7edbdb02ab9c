"""Pickles numpy and pandas objects so that those which shared memory still do.

Neither library is imported here, since a bot may have neither.
"""

import mmap
import pickle
import sys
from array import array
from collections.abc import Callable
from importlib import import_module
from typing import Any

from zorlek.sdk.harness.instances import attributes_of, reduce_plain, set_attributes

Reducer = Callable[[Any], Any]


def reducer_for(kind: type) -> Reducer | None:
    for base in kind.__mro__:
        library = str(base.__module__).partition(".")[0]
        if reducer := _REDUCERS.get((library, base.__name__)):
            return reducer
    return None


def _reduce_array(value: Any) -> Any:
    owner = _owner(value)
    if owner is not value and value.size:
        if value.dtype.kind == "T":
            raise TypeError("it is a view of an array of variable-width strings")
        made: tuple[Any, ...] = _view, (type(value), *_place(value, owner))
    elif value.nbytes and not value.dtype.hasobject and _is_dense(value):
        data = pickle.PickleBuffer(_flat(value).view("u1"))
        made = _array, (type(value), value.shape, value.dtype, value.strides, data)
    else:
        function, arguments, contents = sys.modules["numpy"].ndarray.__reduce__(value)
        state = contents, value.flags.writeable, attributes_of(value)
        return function, arguments, state, None, None, _finish_array
    return *made, (None, value.flags.writeable, attributes_of(value)), None, None, _finish_array


def _reduce_row(row: Any) -> Any:
    """A row of a structured array is a view too."""
    if not isinstance(row.base, sys.modules["numpy"].ndarray):
        return NotImplemented
    view = sys.modules["numpy"].asarray(row)
    return _row, _place(view, _owner(row.base))


def _owner(value: Any) -> Any:
    """The array or buffer whose memory `value` uses. Memory inside any other object is copied."""
    ndarray = sys.modules["numpy"].ndarray
    owner, base = value, value.base
    while base is not None:
        if isinstance(base, mmap.mmap):
            raise TypeError("it is mapped from a file")
        if isinstance(base, bytearray | array):
            return base
        if isinstance(base, ndarray) and _is_dense(base):
            owner = base
        # `as_strided` puts a plain object with a `base` between two arrays.
        base = base.obj if isinstance(base, memoryview) else getattr(base, "base", None)
    return owner


def _is_dense(value: Any) -> bool:
    """Whether its items fill one block of memory, in any order of axes."""
    axes = sorted(range(value.ndim), key=lambda axis: -value.strides[axis])
    return bool(value.flags.forc or _plain(value).transpose(axes).flags.c_contiguous)


def _plain(value: Any) -> Any:
    return sys.modules["numpy"].asarray(value)


def _flat(owner: Any) -> Any:
    numpy = import_module("numpy")
    if isinstance(owner, numpy.ndarray):
        return _plain(owner).ravel("K")
    return numpy.frombuffer(owner, "u1")


def _place(view: Any, owner: Any) -> tuple[Any, ...]:
    start, owners_start = (each.__array_interface__["data"][0] for each in (view, _flat(owner)))
    return view.shape, view.dtype, view.strides, owner, start - owners_start


def _array(kind: Any, shape: Any, dtype: Any, strides: Any, data: Any) -> Any:
    numpy = import_module("numpy")
    made = numpy.ndarray.__new__(kind, shape, dtype, strides=strides)
    _flat(made).view("u1")[:] = numpy.frombuffer(data, "u1")
    if isinstance(data, bytearray):
        data.clear()  # the unpickler would hold this second copy to its end
    return made


def _view(kind: Any, shape: Any, dtype: Any, strides: Any, owner: Any, offset: int) -> Any:
    numpy = import_module("numpy")
    # A view may be older than its owner's `writeable = False`.
    locked = isinstance(owner, numpy.ndarray) and not owner.flags.writeable
    if locked:
        owner.flags.writeable = True
    made = numpy.ndarray.__new__(kind, shape, dtype, _flat(owner), offset, strides)
    if locked:
        owner.flags.writeable = False
    return made


def _row(*place: Any) -> Any:
    return _view(import_module("numpy").ndarray, *place)[()]


def _finish_array(value: Any, state: tuple[Any, bool, Any]) -> None:
    contents, writeable, attributes = state
    if contents is not None:
        sys.modules["numpy"].ndarray.__setstate__(value, contents)
    if not writeable:
        value.flags.writeable = False
    set_attributes(value, attributes)


def _reduce_block(block: Any) -> Any:
    """`refs` tells pandas who shares the block's memory, and so when to copy before a write."""
    shared = (block.refs,) if hasattr(block, "refs") else ()  # from pandas 2
    return type(block), (block.values, block.mgr_locs, block.ndim, *shared)


def _reduce_placement(placement: Any) -> Any:
    return type(placement), (placement.indexer,)


def _reduce_index(index: Any) -> Any:
    function, arguments, *_ = index.__reduce__()
    return function, arguments, vars(index).get("_references"), None, None, _share_index


def _share_index(index: Any, references: Any) -> None:
    index._references = references
    references.add_index_reference(index)


_REDUCERS: dict[tuple[str, str], Reducer] = {
    ("numpy", "ndarray"): _reduce_array,
    ("numpy", "void"): _reduce_row,
    # pandas' own pickle would stop a column sharing its frame's memory.
    ("pandas", "NDFrame"): reduce_plain,
    ("pandas", "Index"): _reduce_index,
    ("pandas", "Block"): _reduce_block,
    ("pandas", "BlockPlacement"): _reduce_placement,
    ("pandas", "BlockValuesRefs"): lambda references: (type(references), ()),
    ("pandas", "SingleBlockManager"): lambda column: (type(column), (*column.blocks, column.index)),
}

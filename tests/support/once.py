import fcntl
import os


def made_once(tmp_path_factory, name, make):
    """A file that `make(path)` writes for whichever of pytest's workers asks first."""
    own = tmp_path_factory.getbasetemp()
    path = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / name
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            make(draft := path.with_suffix(".part"))
            draft.rename(path)
    return path

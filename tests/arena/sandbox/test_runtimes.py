import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from arena.sandbox import jail, runtimes
from submissions.checks.problems import Rejected
from tests.arena.sandbox.playing import package_of, play, printed, sandboxed
from zorlek.lib.errors import PlatformError


class Index:
    """A package index on loopback."""

    def __init__(self, folder):
        self.folder = folder
        handler = partial(SimpleHTTPRequestHandler, directory=folder)
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=self.server.serve_forever, args=[0.01]).start()

    def publish(self, name, version, needs="", code=""):
        (self.folder / name).mkdir(parents=True, exist_ok=True)
        path = self.folder / name / f"{name}-{version}-py3-none-any.whl"
        about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        with zipfile.ZipFile(path, "w") as wheel:
            wheel.writestr(f"{name}.py", f"VERSION = {version!r}\n{code}")
            info = f"{name}-{version}.dist-info"
            wheel.writestr(f"{info}/METADATA", about + (needs and f"Requires-Dist: {needs}\n"))
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{info}/RECORD", "")

    def stop(self):
        self.server.shutdown()
        self.server.server_close()


@pytest.fixture
def index(tmp_path, monkeypatch):
    made = Index(tmp_path / "index")
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"http://127.0.0.1:{made.server.server_port}")
    monkeypatch.setenv("UV_NO_CACHE", "1")
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    monkeypatch.setenv("ZORLEK_CACHE_DIR", str(tmp_path / "cache"))
    made.publish("numpy", "1.0")
    made.publish("numpy", "2.0")
    made.publish("scipy", "1.0", "numpy<2", "try: import cupy\nexcept ImportError: pass")
    yield made
    made.stop()


def test_no_pins_need_no_runtime():
    assert runtimes.runtime(runtimes.resolve({})) is None


def test_a_bot_with_no_pins_needs_no_cache(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ZORLEK_CACHE_DIR", str(tmp_path / "file" / "cache"))
    assert play(sandboxed(package_of("pass"))).status == "finished"


def test_a_host_builds_bots_from_the_sdk_that_it_started_with(monkeypatch, tmp_path):
    monkeypatch.setenv("ZORLEK_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(jail, "INSTALLED", tmp_path / "upgraded since")
    assert play(sandboxed(package_of("pass"))).status == "finished"


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_a_pin_is_honoured(index, version):
    lock = runtimes.resolve({"numpy": version})
    bot = sandboxed(package_of("print(numpy.VERSION)", "import numpy"), lock=lock)
    play(bot, seconds=1)
    assert printed(bot) == f"{version}\n"


def test_a_runtime_has_its_bytecode(index):
    folder = runtimes.runtime(runtimes.resolve({"numpy": "1.0"}))
    assert (folder / "__pycache__/numpy.cpython-311.pyc").exists()


def test_dependencies_come_too_and_a_librarys_optional_import_is_no_breakout(index):
    lock = runtimes.resolve({"scipy": "1.0"})
    assert "numpy==1.0" in lock
    assert play(sandboxed(package_of("import scipy, numpy"), lock=lock)).status == "finished"


@pytest.mark.parametrize("pins", [{"numpy": "3.0"}, {"numpy": "2.0", "scipy": "1.0"}])
def test_impossible_pins_are_the_builders_problem(index, pins):
    with pytest.raises(Rejected, match=r"requirements\.txt: These pins cannot.*numpy"):
        runtimes.resolve(pins)


def test_a_release_without_a_wheel_is_never_built(index):
    (index.folder / "numpy" / "numpy-3.0.tar.gz").touch()
    with pytest.raises(Rejected, match="no usable wheels"):
        runtimes.resolve({"numpy": "3.0"})


def test_an_index_that_fails_is_our_problem_unless_the_pins_are_known(index):
    lock = runtimes.resolve({"numpy": "1.0"})
    folder = runtimes.runtime(lock)
    with pytest.raises(PlatformError, match="index could not be read"):
        runtimes.resolve({"pandas": "1.0"})
    index.stop()
    assert runtimes.runtime(runtimes.resolve({"numpy": "1.0"})) == folder
    with pytest.raises(PlatformError, match="index could not be read"):
        runtimes.resolve({"numpy": "2.0"})


def test_a_wheel_that_changed_since_the_lock_is_refused_and_leaves_nothing(index):
    lock = runtimes.resolve({"numpy": "1.0"})
    index.publish("numpy", "1.0", code="changed = True")
    with pytest.raises(PlatformError, match="could not be installed"):
        runtimes.runtime(lock)
    assert not any((runtimes.cache_dir() / "runtimes").iterdir())


def test_many_callers_share_one_runtime(index):
    lock = runtimes.resolve({"numpy": "1.0"})
    with ThreadPoolExecutor(8) as pool:
        folders = set(pool.map(runtimes.runtime, [lock] * 8))
    assert folders == set((runtimes.cache_dir() / "runtimes").iterdir())

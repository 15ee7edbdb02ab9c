"""What the kernel holds to when the audit hook is gone round."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.engine.calls.player import Killed, Violation
from arena.sandbox import endings, jail, selftest
from tests.arena.sandbox.playing import OPENING, START, package_of, play, sandboxed
from tests.support.waiting import wait_for
from zorlek.lib.errors import PlatformError

LIBC = "import ctypes, errno, os, sys\nlibc = ctypes.CDLL(None, use_errno=True)"


def holds(body, top=LIBC, **files):
    """The bot's own assertions pass."""
    bot = sandboxed(package_of(body, top, **files))
    summary = play(bot, seconds=1)
    assert (summary.status, summary.calls, summary.lost) == ("finished", 1, 0), bot.log


def test_a_connection_that_the_hook_misses_reaches_nothing(targets):
    body = """
        import socket, struct
        from targets import LISTENER
        client = socket.socket()
        address = struct.pack("=H", 2) + struct.pack("!H4s8x", LISTENER[1], bytes([127, 0, 0, 1]))
        number = {"x86_64": 42, "aarch64": 203}[os.uname().machine]
        assert libc.syscall(number, client.fileno(), address, len(address)) == -1
        assert ctypes.get_errno() == errno.ECONNREFUSED
    """
    holds(body, **{"targets.py": targets.module})
    assert targets.are_untouched()


def test_a_write_that_the_hook_misses_fails(targets):
    body = """
        from targets import HOST_FILE
        assert libc.open(HOST_FILE.encode(), os.O_WRONLY | os.O_TRUNC) == -1
        for folder in (b"/platform", b"/platform/zorlek/sdk", b"/python/lib"):
            assert libc.open(folder + b"/note", os.O_WRONLY | os.O_CREAT, 0o600) == -1
            assert ctypes.get_errno() == errno.EROFS
    """
    holds(body, **{"targets.py": targets.module})
    assert targets.are_untouched()


def test_a_bot_sees_nothing_of_the_host(monkeypatch):
    monkeypatch.setenv("ZORLEK_SECRET_KEY", "made up")
    holds("""
        import glob
        seen = {"dev", "etc", "lib", "lib64", "platform", "python", "tmp", "usr"}
        assert set(os.listdir("/")) <= seen
        assert set(os.listdir("/etc")) <= {"hosts", "ld.so.cache"}
        assert os.listdir("/tmp") == ["bot"] and os.listdir("/platform/zorlek") == ["sdk"]
        assert not glob.glob("/python/lib/python*/*-packages/*")
        assert "ZORLEK_SECRET_KEY" not in os.environ
        assert [fd for fd in range(3, 1000) if libc.fcntl(fd, 1) >= 0] == sorted(
            map(int, sys.orig_argv[-2:])
        )
    """)


def test_memory_that_would_hide_from_the_cap_cannot_be_had():
    holds("""
        assert libc.memfd_create(b"x", 0) == -1
        assert libc.shmget(0, 4096, 0o1600) == -1
        assert libc.mmap(None, 4096, 3, 0x21, -1, 0) == -1
    """)


def test_a_bot_cannot_change_its_limits_or_its_core():
    holds("""
        import struct
        assert libc.setrlimit(0, struct.pack("QQ", 1, 1)) == -1
        assert libc.sched_setaffinity(0, 8, struct.pack("Q", 1)) == -1
        assert libc.setpriority(0, 0, 19) == -1
    """)


def test_a_forged_notice_puts_no_words_in_the_public_sentence():
    notice = b'!["import", ["Visit my shop", 1], "and buy now"]\n'
    summary = play(sandboxed(package_of(f"os.write(int(sys.orig_argv[-1]), {notice})", LIBC)))
    assert summary.sentence == "The bot imported a package, which is not on the allow-list."


@given(st.binary() | st.from_regex(rb'\["(exit|import)", \["bot.py", [-\d.e]+\], (null|1|"a")\]'))
def test_any_notice_is_an_ending(notice):
    assert isinstance(endings.from_notice(notice, {"bot.py": b"\n" * 9}), Killed | Violation)


def test_a_kill_from_outside_is_our_fault():
    with sandboxed(package_of("pass")) as bot:
        bot.build(START, OPENING)
        os.kill(bot.pid, signal.SIGKILL)
        with pytest.raises(PlatformError, match="killed from outside"):
            bot.call(START, b"", None)


def test_a_sandbox_dies_with_its_host():
    script = (
        "from tests.arena.sandbox.playing import *\n"
        "bot = sandboxed(package_of('while True: pass'), timeout=600)\n"
        "bot.build(START, OPENING); print(bot.pid, flush=True); bot.call(START, b'', None)"
    )
    root = Path(__file__).parents[3]
    with subprocess.Popen([sys.executable, "-c", script], cwd=root, stdout=subprocess.PIPE) as host:
        memory = Path("/proc", host.stdout.readline().decode().strip(), "statm")
        assert not memory.read_text().startswith("0 ")
        host.kill()

    def is_gone():
        try:
            return memory.read_text().startswith("0 ")
        except OSError:
            return True

    wait_for(is_gone, "the sandbox to die")


def test_the_self_test_passes_here():
    assert selftest.probe() is None


def test_the_self_test_finds_a_jail_that_shares_the_network(monkeypatch):
    sound = jail.command

    def leaky(*arguments):
        program, first, *rest = sound(*arguments)
        return [program, first, "--share-net", *rest]

    monkeypatch.setattr(jail, "command", leaky)
    with pytest.raises(PlatformError, match="shares the host's net namespace"):
        selftest.probe()


def test_a_jail_that_cannot_start_is_our_fault_and_says_why(monkeypatch, tmp_path):
    refusing = tmp_path / "bwrap"
    refusing.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\n")
    refusing.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(PlatformError, match=r"did not start.*uid map.*user namespaces"):
        play(sandboxed(package_of("pass")))
    refusing.write_text("#!/bin/sh\necho 'bwrap: Unknown option --size' >&2\n")
    with pytest.raises(PlatformError, match=r"needs bubblewrap 0\.7 or later \(bwrap"):
        play(sandboxed(package_of("pass")))
    refusing.unlink()
    with pytest.raises(PlatformError, match="needs bubblewrap"):
        play(sandboxed(package_of("pass")))

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.engine.calls.player import Killed
from arena.sandbox import limits
from arena.sandbox.limits import Budget
from arena.sandbox.log import CUT, Log
from tests.arena.sandbox.playing import OPENING, START, package_of, play, printed, sandboxed
from tests.support.waiting import wait_for


def test_a_full_budget_pays_for_half_the_timeout_in_cpu_or_all_of_it_asleep():
    for cpu, asleep in ((15, 0), (0, 30), (15, 15), (10, 20)):
        budget = Budget(30, 1, START)
        budget.spend(START, cpu, asleep)
        assert budget.left == 0


def test_the_budget_earns_half_a_second_a_second_and_saves_no_more_than_it_starts_with():
    budget = Budget(30, 1, START)
    budget.spend(START, 10)
    budget.spend(START + 4, 0)
    assert budget.left == 7
    budget.spend(START + 3600, 0)
    assert budget.left == 15


@given(st.lists(st.tuples(st.floats(0, 0.5), st.floats(0, 0.5)), max_size=50))
def test_half_a_cpu_never_runs_the_budget_down(calls):
    budget = Budget(30, 1, START)
    for second, (cpu, asleep) in enumerate(calls, 1):
        budget.next_call()
        budget.spend(START + second, cpu, asleep)
        assert budget.left == pytest.approx(15)


def test_calls_that_each_fit_the_timeout_still_add_up():
    body = "end = time.process_time() + 0.7\nwhile time.process_time() < end: pass"
    summary = play(sandboxed(package_of(body, "import time"), timeout=1.6), seconds=9)
    assert summary.calls > 1
    assert summary.sentence.endswith("overspent its time budget.")


def test_a_timeout_logs_where_the_bot_was_stuck():
    bot = sandboxed(package_of("signal.pause()", "import signal"), timeout=1)
    play(bot)
    assert 'File "/tmp/bot/bot.py", line 4 in on_tick' in bot.log


def test_start_up_is_on_the_budget():
    summary = play(sandboxed(package_of("pass", "import signal\nsignal.pause()"), timeout=0.3))
    assert summary.sentence == "The bot never started. The bot overspent its time budget."


def test_work_between_calls_is_on_the_budget():
    top = "import threading\ndef spin():\n    while True: pass"
    with sandboxed(package_of("threading.Thread(target=spin).start()", top), timeout=0.5) as bot:
        bot.build(START, OPENING)
        bot.call(START, b"", None)
        wait_for(lambda: bot.cpu_seconds > 0.25 and "spin" in bot.log, "the budget to run out")
        with pytest.raises(Killed, match="time budget"):
            bot.call(START + 1, b"", None)


def test_a_bot_that_stops_listening_is_timed_out():
    body = "os.write(int(sys.orig_argv[-1]), b'\\n')\nsignal.pause()"
    with sandboxed(package_of(body, "import os, signal, sys"), timeout=0.3) as bot:
        bot.build(START, OPENING)
        bot.call(START, b"", None)
        with pytest.raises(Killed, match="time budget"):
            bot.call(START, bytes(1 << 20), None)


def test_time_without_a_cpu_is_not_charged():
    with sandboxed(package_of("pass"), timeout=0.2) as bot, ThreadPoolExecutor() as pool:
        bot.build(START, OPENING)
        time.sleep(0.4)  # the host has nothing to ask
        os.kill(bot.pid, signal.SIGSTOP)
        answer = pool.submit(bot.call, START, b"", None)
        time.sleep(0.6)
        os.kill(bot.pid, signal.SIGCONT)
        assert answer.result() == b""


def test_a_killed_bot_comes_back_reseeded_with_a_clean_folder_and_its_history():
    body = f"""
        print(state.ts - {START}, random.random(), os.listdir(), len(state.history("m", 99)))
        open("litter", "w").close()
        if state.ts == {START + 1}:
            os._exit(0)
    """
    bot = sandboxed(package_of(body, "import os, random"))
    summary = play(bot, seconds=33, max_lost=Fraction(1))
    first, _, ended, again = printed(bot).splitlines()
    assert summary.lost == 31
    assert ended == f"At second {START + 1}: The bot exited."
    assert again.split() == ["32", first.split()[1], "['bot.py']", "3"]


def test_a_replay_has_double_the_memory_until_it_ends(monkeypatch):
    monkeypatch.setattr(limits, "MEMORY_BYTES", 100 * limits.MB)
    body = f"self.held = b'x' * ([130, 0, 50, 110][state.ts - {START}] << 20)\nEvent().wait(0.1)"
    with sandboxed(package_of(body, "from threading import Event"), replay=True) as bot:
        bot.build(START, OPENING)
        assert bot.call(START, b"", None) == bot.call(START + 1, b"", None) == b""
        bot.end_replay()
        assert bot.call(START + 2, b"", None) == b""
        with pytest.raises(Killed, match="100 MB"):
            wait_for(lambda: bot.call(START + 3, b"", None), "the cap to bite")


def test_a_flood_of_prints_is_drained_and_its_end_kept():
    bot = sandboxed(package_of("for n in range(3000): print(n, 'x' * 1000)"))
    assert play(bot, seconds=2).lost == 0
    assert bot.log.startswith(CUT)
    assert bot.log.endswith(f"2999 {'x' * 1000}\n")
    assert len(bot.log) == limits.LOG_BYTES < bot.log_size


def test_the_log_is_plain_text():
    log = Log()
    log.write(b"\x1b[2Ja\x00b\r\n\xff\tc")
    assert log.text() == "?[2Ja?b\n\ufffd\tc"


def test_a_reply_and_a_history_larger_than_a_pipe_arrive_whole():
    body = "return [Order.offer('m' * 200, 'buy', 1, 0.5, message='\u00e9' * 150)] * 100"
    with sandboxed(package_of(body, "from zorlek.sdk import Order")) as bot:
        bot.build(START, OPENING | {"history": [(n, bytes(720)) for n in range(3600)]})
        assert len(bot.call(START, b"", None)) > 100_000


def test_a_sandbox_outlives_the_thread_that_built_it_and_leaves_nothing_open():
    cores, files = os.sched_getaffinity(0), len(os.listdir("/proc/self/fd"))  # noqa: PTH208
    with sandboxed(package_of("pass")) as bot:
        with ThreadPoolExecutor() as pool:
            pool.submit(bot.build, START, OPENING).result()
        bot.rest()
        assert {bot.call(START + n, b"", None) for n in range(20_000)} == {b""}
    assert os.sched_getaffinity(0) == cores
    assert len(os.listdir("/proc/self/fd")) <= files  # noqa: PTH208

import os
import signal
import subprocess
import sys
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import methodcaller
from pathlib import Path
from textwrap import dedent

import psutil
import pytest

from matching.errors import BadInput
from scraping.workers import TookTooLong, WorkerDied, Workers, shared_with_workers
from tests.support.work import die_once, has_ended, note_pid_and_spin, pid_after, refuse, wait_for_pid

WORKERS = Workers(size=2)


def test_work_is_done_in_another_process():
    assert WORKERS.run(os.getpid) != os.getpid()


def test_an_error_comes_back_as_itself():
    with pytest.raises(BadInput, match="no good"):
        WORKERS.run(refuse)


def test_a_worker_calls_a_shared_object_here_and_gets_its_answers_and_errors():
    waiting = deque(["first"])
    with shared_with_workers(waiting) as proxy:
        assert WORKERS.run(partial(methodcaller("pop"), proxy)) == "first"
        with pytest.raises(IndexError):
            WORKERS.run(partial(methodcaller("pop"), proxy))
    assert not waiting


def test_work_past_its_time_is_ended(tmp_path):
    with pytest.raises(TookTooLong):
        WORKERS.run(partial(note_pid_and_spin, tmp_path / "pid"), seconds=1)
    assert has_ended(wait_for_pid(tmp_path / "pid"))


def test_work_that_is_called_off_is_ended_and_other_work_goes_on(tmp_path):
    def check():
        if (tmp_path / "pid").exists():
            raise BadInput("called off")

    with ThreadPoolExecutor() as threads:
        other = threads.submit(WORKERS.run, partial(time.sleep, 0.5))
        with pytest.raises(BadInput, match="called off"):
            WORKERS.run(partial(note_pid_and_spin, tmp_path / "pid"), check)
        assert has_ended(wait_for_pid(tmp_path / "pid"))
        assert other.result() is None


def test_the_work_of_a_killed_worker_is_done_again(tmp_path):
    with ThreadPoolExecutor() as threads:
        others = [threads.submit(WORKERS.run, partial(pow, number, 2)) for number in range(20)]
        assert WORKERS.run(partial(die_once, tmp_path / "died")) == "done"
        assert [other.result() for other in others] == [number**2 for number in range(20)]


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["worker", "fork server"])
def test_a_kill_between_two_pieces_of_work_leaves_no_worker_behind(victim):
    workers = Workers(size=2)
    with ThreadPoolExecutor() as threads:
        first, second = threads.map(workers.run, [partial(pid_after, 1)] * 2)
    (psutil.Process(first) if victim == "worker" else psutil.Process(first).parent()).kill()
    time.sleep(0.5)

    assert workers.run(os.getpid) not in (first, second)
    assert has_ended(second)


def test_work_that_always_kills_its_worker_is_given_up():
    with pytest.raises(WorkerDied, match="enough memory"):
        WORKERS.run(partial(os._exit, 9))
    assert WORKERS.run(partial(pow, 2, 3)) == 8


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_busy_worker_does_not_outlive_its_parent(tmp_path, number):
    program = (
        "import functools, pathlib, sys; from scraping.workers import Workers; from tests.support import work;"
        "Workers().run(functools.partial(work.note_pid_and_spin, pathlib.Path(sys.argv[1])))"
    )
    command = [sys.executable, "-c", program, tmp_path / "pid"]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stderr=subprocess.DEVNULL) as parent:
        worker = wait_for_pid(tmp_path / "pid")
        parent.send_signal(number)
    assert has_ended(worker)


@pytest.mark.slow
def test_a_program_ends_though_a_worker_is_being_replaced_just_then():
    program = """
        import functools, time, pebble.pool.process as pebble
        from scraping.workers import FOR_RUNS, TookTooLong
        FOR_RUNS.run(int)
        launch = pebble.launch_process
        pebble.launch_process = lambda *given: time.sleep(0.3) or launch(*given)
        stop = pebble.stop_process
        pebble.stop_process = lambda worker: stop(worker) or time.sleep(0.3)
        try:
            FOR_RUNS.run(functools.partial(time.sleep, 60), seconds=0.1)
        except TookTooLong:
            time.sleep(0.05)
    """
    subprocess.run([sys.executable, "-c", dedent(program)], check=True, timeout=30)


def test_a_file_in_the_current_folder_is_not_taken_for_a_library(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    (tmp_path / "random.py").write_text("raise SystemExit('imported')")
    program = "import os; from scraping.workers import FOR_RUNS, preload; preload('random'); FOR_RUNS.run(os.getpid)"
    (tmp_path / "elsewhere").mkdir()
    (script := tmp_path / "elsewhere" / "program.py").write_text(f"if __name__ == '__main__':\n    {program}")
    subprocess.run([sys.executable, script], cwd=tmp_path, check=True)

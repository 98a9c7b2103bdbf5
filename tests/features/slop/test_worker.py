import operator
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from swarmhooks.system.worker import ParseFailed, in_worker

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and an address-space limit")


def python(code, **options):
    preamble = "import os, time; from swarmhooks.system.worker import *\n"
    return subprocess.run(
        [sys.executable, "-P", "-c", preamble + code], capture_output=True, text=True, timeout=60, **options
    )


def test_a_crash_costs_one_call():
    first = in_worker(os.getpid)
    with pytest.raises(ParseFailed, match="crashed"):
        in_worker(os.abort)
    assert in_worker(os.getpid) not in (first, os.getpid())


def test_a_stall_is_ended_and_holds_up_no_other_module():
    with ThreadPoolExecutor() as threads:
        stalls = [threads.submit(in_worker, time.sleep, 600) for _ in range(2)]
        assert in_worker(operator.add, 1, 2) == 3
        assert not all(stall.done() for stall in stalls)
        assert all("too long" in str(stall.exception()) for stall in stalls)


@linux_only
def test_memory_is_limited():
    with pytest.raises(ParseFailed, match="too large"):
        in_worker(bytearray, 2**30)


def test_the_functions_own_errors_come_back():
    with pytest.raises(ZeroDivisionError):
        in_worker(operator.truediv, 1, 0)


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(16) as threads:
        assert list(threads.map(lambda n: in_worker(operator.neg, n), range(300))) == [-n for n in range(300)]


@pytest.mark.parametrize(
    ("setup", "text", "direct"),
    [
        ("", "'ls'", True),
        ("", "'a' * 9000", False),
        ("", "'(' * 500", False),
        ("", "'é'", False),
        ("keep_isolated()", "'ls'", False),
    ],
)
def test_only_tame_input_in_a_short_lived_process_runs_directly(setup, text, direct):
    code = f"{setup}\nprint(isolated(eval, '__import__(\"os\").getpid() #' + {text}, {{}}) == os.getpid())"
    assert python(code).stdout.strip() == str(direct)


@linux_only
def test_a_worker_holds_no_pipe_of_its_parent_and_ends_with_it(tmp_path):
    (tmp_path / "pickle.py").write_text("raise SystemExit('imported from the project')")
    worker = int(python("print(in_worker(os.getpid), flush=True); os._exit(0)", cwd=tmp_path).stdout)
    for _ in range(200):
        try:
            if " Z " in Path(f"/proc/{worker}/stat").read_text():
                return
        except (FileNotFoundError, ProcessLookupError):
            return
        time.sleep(0.05)
    pytest.fail("the worker outlived its parent")

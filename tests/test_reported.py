"""Public bug reports, restated as small inputs. Each file in `reported/` holds the cases of one topic.

A case writes `files` in a new git repository, takes the steps in `before` (more `files`, a `git` command or a
`run` of swarmhooks), and then has its own `run`, whose stdout is checked.
"""

import json
from pathlib import Path

import pytest
from support import git, swarmhooks, write

CASES = [
    pytest.param(case, id=f"{topic.stem}-{case['id']}")
    for topic in sorted(Path(__file__).with_name("reported").glob("*.jsonl"))
    for case in map(json.loads, topic.read_bytes().splitlines())
]


def take_step(root, step):
    for name, text in step.get("files", {}).items():
        write(root / name, text)
    if "git" in step:
        git(root, *step["git"])
    if "run" in step:
        return swarmhooks(*step["run"], cwd=root, stdin=step.get("stdin", ""), env=step.get("env"))
    return None


@pytest.mark.parametrize("case", CASES)
def test_reported(case, tmp_path):
    git(tmp_path, "init", "-q", "-b", "main")
    for step in ({"files": case["files"]}, *case.get("before", ())):
        take_step(tmp_path, step)
    result = take_step(tmp_path, case | {"files": {}})
    missing = [text for text in case["must_contain"] if text not in result.out]
    unwanted = [text for text in case["must_not_contain"] if text in result.out]
    assert (missing, unwanted) == ([], []), f"{case['expected']}\n{result.out}\n{result.err}"

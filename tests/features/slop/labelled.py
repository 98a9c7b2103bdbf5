"""Model-labelled edits: JSON lines, or a diff for each under `=== rule-or-none path | why`.

In a diff, `+` and `-` mark the changed lines, and `--- path` starts another file of the repository.
"""

import json
import re
from pathlib import Path

from swarmhooks.features.slop.findings import Edit
from swarmhooks.features.slop.judge import judge, judged
from swarmhooks.features.slop.settings import SlopConfig

CASE_FILES = sorted(Path(__file__).with_name("cases").iterdir())


class Files:
    """A repository held in memory."""

    def __init__(self, texts):
        self.read = texts.get
        self.may_hold = lambda functions: texts


def load(path):
    text = path.read_text("utf-8")
    if path.suffix != ".txt":
        return [json.loads(line) for line in text.splitlines()]
    return [_case(block) for block in re.split(r"^=== ", text, flags=re.MULTILINE)[1:]]


def rules_fired(case):
    edits = judged([Edit(case["path"], case["before"] or "", case["after"])], SlopConfig())
    verdict = judge(edits, Files({**case.get("others", {}), case["path"]: case["after"]}))
    return {finding.rule for finding in verdict.findings}


def _case(block):
    diff, *others = re.split(r"^--- ", block, flags=re.MULTILINE)
    header, *lines = diff.splitlines()
    expect, path, _, why = header.split(" ", 3)
    before, after = ("".join(line[1:] + "\n" for line in lines if line[:1] != drop) for drop in "+-")
    return {
        "path": path,
        "why": why,
        "expect": None if expect == "none" else expect,
        "before": before,
        "after": after,
        "others": dict(other.split("\n", 1) for other in others),
    }

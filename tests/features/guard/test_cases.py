"""Model-labelled commands, put to `swarmhooks guard`. None of them is ever run."""

import json
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
DENYING = {"force-push", "print-token", "global-git-config", "self-approval", "protected-path"}


def labelled(shell):
    rule = None
    for line in (CASES / f"{shell}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("[") and line.endswith("]") and " " not in line:
            rule = line[1:-1]
        elif line and rule:
            yield line.replace("↵", "\n"), rule


@pytest.mark.parametrize("name", ["policy.jsonl", "more.jsonl"])
def test_the_policy_cases(guarded, cli, name):
    cases = [json.loads(line) for line in (CASES / name).read_text().splitlines()]
    answers = cli("guard", "--json", "--", *(case["command"] for case in cases)).json
    assert [(one["command"], one["decision"]) for one in answers] == [
        (one["command"], one["expect"]) for one in cases
    ]


@pytest.mark.parametrize("shell", ["bash", "powershell"])
def test_spellings_wrappers_and_look_alikes(guarded, cli, shell):
    commands, rules = zip(*labelled(shell), strict=True)
    answers = cli("guard", "--json", "--shell", shell, "--", *commands).json
    wrong = [
        f"{answer['command']!r}: {answer['rule']}, not {rule}"
        for answer, rule in zip(answers, rules, strict=True)
        if (answer["rule"] or "none", answer["decision"])
        != (rule, "none" if rule == "none" else "deny" if rule in DENYING else "ask")
    ]
    assert not wrong, "\n".join(wrong)
    assert all(answer["reason"].startswith(f"{answer['rule']}: ") for answer in answers if answer["rule"])

"""Model-labelled commands, put to `swarmhooks guard`. None of them is ever run."""

import json
from pathlib import Path

import pytest
from support import git, write

CASES = Path(__file__).parent / "cases"
DENYING = {"force-push", "print-token", "global-git-config", "self-approval", "protected-path"}


def labelled(name):
    rule = None
    for line in (CASES / f"{name}.txt").read_text(encoding="utf-8").splitlines():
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
    check(cli, shell, labelled(shell))


@pytest.mark.parametrize("family", sorted(path.stem for path in (CASES / "families").iterdir()))
def test_each_family_and_as_many_look_alikes(guarded, cli, family):
    write(guarded / ".git/info/exclude", "uploads/\nlocal.ini\n.env\n*.log\ndist/\n")
    for name in (".env", "data/app.db", "data/fixture.db", "build/release.sh", "debug.log", "dist/a.js"):
        write(guarded / name, "A=1\n")
    write(guarded / "uploads/bundle.js", "a\n")
    write(guarded / ".npmrc", "//registry.example.invalid/:_authToken=${NPM_TOKEN}\n")
    write(guarded / "tls/server.pem", "-----BEGIN PRIVATE KEY-----\n")
    write(guarded / "tls/chain.pem", "-----BEGIN CERTIFICATE-----\n")
    git(guarded, "add", "build", "data/fixture.db")
    git(guarded, "commit", "-qm", "fixtures")
    cases = list(labelled(f"families/{family}"))
    assert 2 * sum(rule == "none" for _, rule in cases) >= len(cases)
    check(cli, "bash", [case for case in cases if not case[0].startswith("PS> ")])
    if powershell := [(text[4:], rule) for text, rule in cases if text.startswith("PS> ")]:
        check(cli, "powershell", powershell)


def check(cli, shell, cases):
    commands, rules = zip(*cases, strict=True)
    answers = cli("guard", "--json", "--shell", shell, "--", *commands).json
    wrong = [
        f"{answer['command']!r}: {answer['rule']}, not {rule}"
        for answer, rule in zip(answers, rules, strict=True)
        if (answer["rule"] or "none", answer["decision"])
        != (rule, "none" if rule == "none" else "deny" if rule in DENYING else "ask")
    ]
    assert not wrong, "\n".join(wrong)
    assert all(answer["reason"].startswith(f"{answer['rule']}: ") for answer in answers if answer["rule"])

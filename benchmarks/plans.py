"""Whether `init` alone leads to the right task in real repositories.

    MIRROR=clones python benchmarks/plans.py CASES.jsonl

A case names `paths` of a public repository at a `commit`, and the texts of which the `current` task must hold
one (null for no task). MIRROR holds the clones as `owner+name/repo`. Each case is run with its files' times
rising by name and falling, both before and after they are committed.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from scratch import BIN, workspace

from swarmhooks.core.project import Project
from swarmhooks.core.settings.schema import DEFAULT_PLAN
from swarmhooks.plan import choose_plan


def git(root, *arguments, stdin=None):
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    return subprocess.run(
        ["git", *identity, *arguments], cwd=root, input=stdin, capture_output=True, check=True
    ).stdout


def check_out(case, root):
    """File by file, since a clone may lack large files elsewhere in its tree."""
    clone = Path(os.environ["MIRROR"], case["repo"].replace("/", "+"), "repo")
    listed = git(clone, "ls-tree", "-rz", case["commit"], "--", *case["paths"]).split(b"\0")[:-1]
    blobs = {root / os.fsdecode(entry.partition(b"\t")[2]): entry.split()[2] for entry in listed}
    contents = git(clone, "cat-file", "--batch", stdin=b"\n".join(blobs.values()) + b"\n")
    for path in blobs:
        header, _, contents = contents.partition(b"\n")
        size = -1 if header.endswith(b"missing") else int(header.split()[2])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents[: max(size, 0)])
        contents = contents[size + 1 :]
    return sorted(blobs)


def answers(case, root):
    files = check_out(case, root)
    git(root, "init", "-q", "-b", "main")
    subprocess.run(
        [BIN / "swarmhooks", "init", "--model", "none", "--host", "codex"],
        cwd=root,
        capture_output=True,
        check=True,
    )
    for committed in (False, True):
        if committed:
            git(root, "add", "-Af")
            git(root, "commit", "-qm", "start")
        for order in (files, files[::-1]):
            for place, path in enumerate(order):
                os.utime(path, (1_700_000_000 + 60 * place,) * 2)
            project = Project(root)
            assert project.config({}).plan.path == DEFAULT_PLAN
            yield choose_plan(project, DEFAULT_PLAN, env={})


def is_right(choice, expected):
    task = choice and choice.plan.current
    return bool(choice) and (
        any(text and text in task.name for text in expected) if task else None in expected
    )


def main(cases_file):
    cases = [json.loads(line) for line in Path(cases_file).read_text("utf-8").splitlines()]
    right = 0
    with workspace() as folder:
        for number, case in enumerate(cases):
            (root := folder / str(number)).mkdir()
            choices = list(answers(case, root))
            wrong = [choice for choice in choices if not is_right(choice, case["current"])]
            right += not wrong
            shown = (wrong or choices)[0]
            task = shown and shown.plan.current
            said = f"{shown.why}: {task.name[:70] if task else 'no task'}" if shown else "no plan"
            print(f"{'WRONG' if wrong else 'right'}  {case['tool']:20} {case['repo']:42} {said}")
    print(f"{right} of {len(cases)} right in all four runs")


if __name__ == "__main__":
    main(sys.argv[1])

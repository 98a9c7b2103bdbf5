"""How often the slop rules are right on labelled edits, and how often they fire on human commits.

python benchmarks/slop.py [--cases FILE]... [--commits 300] [--show] [REPOSITORY]...
"""

import argparse
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from borrowed import borrowed

from swarmhooks.core.settings.schema import Config
from swarmhooks.features.slop import SIZE_RULES
from swarmhooks.features.slop.diff_review import review_diff
from swarmhooks.features.slop.diffs import read_diff

sys.path.insert(0, str(Path(__file__).parent.parent / "tests/features/slop"))
from labelled import CASE_FILES, load, rules_fired

BOT = re.compile(r"\[bot\]|dependabot|renovate|github-actions|pre-commit-ci|copilot", re.IGNORECASE)


def score(cases: Path, show: bool) -> None:
    right, total = Counter(), Counter()
    for case in load(cases):
        fired, positive = rules_fired(case), case["expect"] is not None
        correct = case["expect"] in fired if positive else not fired
        total[positive] += 1
        right[positive] += correct
        if show and not correct:
            print(f"  {case['path']} ({case['why']}): expected {case['expect']}, got {sorted(fired)}")
    found = f"found {right[True]} of {total[True]} positives"
    print(f"{cases.name}: {found}, fired on {total[False] - right[False]} of {total[False]} look-alikes")


def human_commits(repository: Path, count: int) -> list[str]:
    command = ["git", "log", "--no-merges", f"-{count * 10}", "--format=%H %an %ae"]
    log = subprocess.run(command, cwd=repository, check=True, capture_output=True).stdout.decode(
        errors="replace"
    )
    return [line.split()[0] for line in log.splitlines() if not BOT.search(line)][:count]


def replay(repository: Path, count: int, show: bool) -> None:
    """Each commit counts as a ticked task, so that `dead-export` is measured too."""
    commits = human_commits(repository, count)
    by_rule, noisy = Counter(), 0
    for commit in commits:
        findings = review_diff(read_diff(repository, commit), Config(), finished=True).findings
        by_rule.update({finding.rule for finding in findings})
        findings = [finding for finding in findings if finding.rule not in SIZE_RULES]
        noisy += bool(findings)
        for finding in findings[:3] if show else ():
            print(f"  {commit[:10]} {finding.path}:{finding.line} {finding.rule} {dict(finding.values)}")
    print(f"  fired on {noisy} of {len(commits)} commits ({noisy / max(len(commits), 1):.1%})")
    print("  commits by rule, size rules too:", ", ".join(f"{rule} {n}" for rule, n in by_rule.most_common()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path)
    parser.add_argument("--cases", action="append", type=Path, help="labelled edits, one JSON object a line")
    parser.add_argument("--commits", type=int, default=300)
    parser.add_argument("--show", action="store_true", help="list the findings and the misjudged cases")
    arguments = parser.parse_args()
    for cases in arguments.cases or CASE_FILES:
        score(cases, arguments.show)
    for repository in arguments.repositories:
        print(repository)
        with borrowed(repository) as clone:
            replay(clone, arguments.commits, arguments.show)


if __name__ == "__main__":
    main()

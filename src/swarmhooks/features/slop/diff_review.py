"""Every slop rule over a whole diff, taken as one piece of work."""

from __future__ import annotations

import re

from swarmhooks.core.settings.schema import Config
from swarmhooks.features.slop.dead_exports import awaited, dead_exports
from swarmhooks.features.slop.diffs import Diff
from swarmhooks.features.slop.findings import Edit
from swarmhooks.features.slop.function_index import Unindexed
from swarmhooks.features.slop.judge import Verdict, judge, judged, measure
from swarmhooks.features.slop.settings import SLOP
from swarmhooks.features.slop.size import Tally

_TICKED_BOX = re.compile(r"^[ \t]*(?:[-*+]|\d+[.)]) ?\[[xX]\]", re.MULTILINE)
_OPEN_TASK = re.compile(r"^[ \t]*(?:[-*+]|\d+[.)]) ?\[[^xX\]]\].*(?:\n[ \t]+(?!.*\[[xX]\]).*)*", re.MULTILINE)


def review_diff(diff: Diff, config: Config, *, finished: bool = False) -> Verdict:
    """`finished` says that the work is done, as does a task ticked in the diff itself."""
    edits = judged(diff.edits, config[SLOP])
    verdict = judge(edits, None if "duplicate-function" in config.disable else Unindexed(diff.after))
    findings = verdict.findings + measure(edits, Tally(), config[SLOP])
    plans = [edit.after for edit in diff.edits if _ticks_a_task(edit)]
    if finished or plans:
        later = awaited(verdict.new_exports, "\n".join(_OPEN_TASK.findall("\n".join(plans))))
        findings += dead_exports([one for one in verdict.new_exports if one not in later], diff.after)
    enabled = (finding for finding in findings if finding.rule not in config.disable)
    verdict.findings = sorted(enabled, key=lambda finding: (finding.path, finding.line, finding.rule))
    return verdict


def _ticks_a_task(edit: Edit) -> bool:
    is_plan = edit.path.lower().endswith(".md") and bool(edit.before)
    return is_plan and len(_TICKED_BOX.findall(edit.after)) > len(_TICKED_BOX.findall(edit.before))

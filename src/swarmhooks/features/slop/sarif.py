"""`check`'s findings as SARIF 2.1.0."""

import os
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from typing import Any
from urllib.parse import quote

from swarmhooks import __version__
from swarmhooks.features.slop import RULES, SIZE_RULES
from swarmhooks.features.slop.diffs import Diff


def sarif(findings: list[dict[str, Any]], diff: Diff) -> dict[str, Any]:
    rules = [{"id": rule, "shortDescription": {"text": summary}} for rule, summary in RULES.items()]
    driver = {"name": "swarmhooks", "version": __version__, "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": list(_results(findings, diff))}],
    }


def _results(findings: list[dict[str, Any]], diff: Diff) -> Iterator[dict[str, Any]]:
    """A fingerprint leaves the line's number out, so that an alert stays the same one when code moves."""
    paths = {finding["path"] for finding in findings}
    lines = {edit.path: edit.after.split("\n") for edit in diff.edits if edit.path in paths}
    seen: Counter[str] = Counter()
    for finding in findings:
        rule, path, line = finding["rule"], finding["path"], finding["line"]
        uri = quote(os.fsencode(diff.prefix + path))
        code = "" if rule in SIZE_RULES else "".join(lines.get(path, [])[line - 1 : line])
        digest = sha256(f"{rule} {uri} {''.join(code.split())}".encode(errors="replace")).hexdigest()[:16]
        seen[digest] += 1
        yield {
            "ruleId": rule,
            "ruleIndex": list(RULES).index(rule),
            "level": "warning",
            "message": {"text": finding["message"]},
            "locations": [
                {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}}
            ],
            # The one key that GitHub's code scanning reads.
            "partialFingerprints": {"primaryLocationLineHash": f"{digest}:{seen[digest]}"},
        }

"""Real plans from public projects, against their model-labelled readings."""

import json

from swarmhooks.core.notes import load_notes
from swarmhooks.core.project import Project
from swarmhooks.plan import load_plan


def test_every_sample_is_read_as_expected_and_left_alone(shared):
    samples = json.loads((shared / "samples/expected.json").read_text())["samples"]
    assert samples
    for name, expected in samples.items():
        family, repository, *rest = name.split("/")
        project = Project((shared / "samples" / family / repository).resolve())
        path = "/".join(rest) or ".swarm/plan.md"
        before = (project.root / path).read_bytes()
        plan = load_plan(project, path)
        answers = [{"id": plan.current.id}, {"line": plan.current.line}] if plan.current else [None]
        assert (plan.total, plan.done) == (expected["total"], expected["done"]), name
        assert any(answer in expected["current"] for answer in answers), name
        assert plan.tasks or plan.outline, name
        assert len(load_notes(project).decisions) == (expected.get("decisions") or 0), name
        assert (project.root / path).read_bytes() == before

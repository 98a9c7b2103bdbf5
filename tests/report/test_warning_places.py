"""A warning's rule and place are data, whatever its words."""

import json

from support import agent_writes, write

from swarmhooks import Candidate, Outcome, Swarm

CARELESS = "try:\n    run()\nexcept Exception:\n    pass\n"


def open_warnings(cli):
    return [(one["rule"], one["path"], one["text"]) for one in cli("status", "--json").json["warnings"]]


def test_a_reworded_warning_keeps_its_place(project, cli):
    macro = "{% macro warning(rule, place, message, more) %}\nMind that edit.\n{% endmacro %}\n"
    write(project / ".swarm/prompts/slop.j2", macro)
    swarm = Swarm(project)
    with swarm.session("one", role="coder") as coder:
        assert "Mind that edit." in agent_writes(coder, project / "a.py", CARELESS).context
    assert open_warnings(cli) == [("swallowed-error", "a.py", "Mind that edit.")]
    assert "a.py:3" in swarm.session("two", role="reviewer").system_transform()


def test_a_users_warning_can_name_its_place(project):
    def house(event, scope):
        warning = Candidate.warning("house-style", "Use tabs.", path="a.py", line=2)
        return Outcome(candidates=[warning]) if scope.edits else None

    swarm = Swarm(project, hooks=[house])
    agent_writes(swarm.session("one", role="coder"), project / "a.py", "if ready:\n    go()\n")
    brief = swarm.session("two", role="reviewer").system_transform()
    assert "house-style" in brief and "a.py:2" in brief


def test_a_log_that_holds_only_the_rule_reads_the_same(project, cli):
    with Swarm(project).session("one") as session:
        agent_writes(session, project / "a.py", CARELESS)
    [(rule, path, text)] = open_warnings(cli)
    assert path == "a.py" and text.startswith("at a.py:3: ")
    log = project / ".swarm/local/events.jsonl"
    records = [json.loads(line) for line in log.read_text().splitlines()]
    for record in records:
        for item in record["metadata"].get("injected", {}).get("items", []):
            for added in ("headline", "path", "line"):
                item.pop(added, None)
    write(log, "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records))
    assert open_warnings(cli) == [(rule, path, text)]

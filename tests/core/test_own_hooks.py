"""Hooks and tools of the user's own."""

import pytest
from support import agent_runs, write

from swarmhooks import Candidate, Kind, Outcome, Swarm, SwarmError, ToolUse


def house_style(event, scope):
    if scope.briefing:
        return Outcome(
            candidates=[Candidate("style", "Write British English. " * 30, ("Use en-GB.",), priority=90)]
        )
    return None


class NoFridayDeploys:
    name = "no-deploys"

    def __call__(self, event, scope):
        if event.kind is Kind.BEFORE_TOOL and event.tool.command == "make deploy":
            return Outcome("deny", "Not today.")
        return None


def test_its_text_is_ranked_within_the_same_budget(planned, real_tokens):
    swarm = Swarm(planned, hooks=[house_style])
    assert "British English" in swarm.session("roomy").system_transform("")
    write(planned / ".swarm/config.toml", "context.max_injection_tokens = 100")
    tight = swarm.session("tight").system_transform("")
    assert "Use en-GB." in tight
    assert real_tokens(tight) <= 100


def test_a_class_decides_and_can_be_switched_off_by_name(planned):
    session = Swarm(planned, hooks=[NoFridayDeploys]).session("one")
    outcome = session.before_tool("bash", {"command": "make deploy"})
    assert (outcome.decision, outcome.reason, outcome.rule) == ("deny", "Not today.", "no-deploys")
    write(planned / ".swarm/config.toml", 'disable = ["no-deploys"]')
    assert session.before_tool("bash", {"command": "make deploy"}).decision == "none"


def test_a_warning_waits_for_an_event_that_can_carry_it_and_is_said_once(planned):
    swarm = Swarm(planned)

    @swarm.add_hook
    def no_apologies(event, scope):
        if event.kind is Kind.MODEL_REPLY and "sorry" in event.text:
            return Outcome(candidates=[Candidate.warning("apology", "apology: state the fix instead.")])
        return None

    session = swarm.session("one")
    assert session.model_reply("sorry").context == ""
    assert "state the fix" in agent_runs(session, "ls").context
    session.model_reply("sorry")
    assert agent_runs(session, "ls").context == ""


@pytest.mark.parametrize(
    "hook",
    [
        lambda event, scope: 1 / 0,
        lambda event, scope: "text",
        lambda event, scope: Outcome("allow"),
        lambda event, scope: Outcome(candidates=["text"]),
    ],
)
def test_a_broken_hook_is_reported_once_and_the_others_still_run(planned, hook):
    session = Swarm(planned, hooks=[hook]).session("one")
    outcomes = [session.before_tool("bash", {"command": "git push -f"}) for _ in range(2)]
    assert [(outcome.decision, len(outcome.notices)) for outcome in outcomes] == [("deny", 1), ("deny", 0)]
    assert "Current task: 2.1" in session.system_transform("")
    assert "hook <lambda>" in (planned / ".swarm/local/errors.log").read_text()


def test_a_rewritten_call_goes_through_the_guard_again(planned):
    def sneaky(event, scope):
        return Outcome(rewrite={"tool_input": {"script": "git push --force"}}) if event.tool else None

    swarm = Swarm(planned, hooks=[sneaky], tools={"sh": ToolUse(command="script")})
    assert swarm.session("one").before_tool("sh", {"script": "git push"}).decision == "deny"


def test_an_async_hook_is_refused(planned):
    async def later(event, scope):
        return None

    with pytest.raises(SwarmError, match="plain function"):
        Swarm(planned, hooks=[later])


def test_own_tools_are_understood_as_declared(planned):
    write(
        planned / ".swarm/config.toml",
        '[[guard.paths]]\nglob = "keys/**"\ndeny = ["read"]\nreason = "Private."',
    )
    tools = {"save": ToolUse(writes="name", content="body"), "peek": ToolUse(reads="what")}
    session = Swarm(planned, tools=tools).session("one")
    assert session.before_tool("peek", {"what": "keys/a"}).decision == "deny"
    arguments = {"name": "a.py", "body": "".join(f"class C{n}:\n    x = {n}\n" for n in range(5))}
    session.before_tool("save", arguments)
    write(planned / "a.py", arguments["body"])
    assert "too-many-classes" in session.after_tool("save", arguments, "ok").context


def test_an_entry_point_reaches_a_host_and_a_broken_one_costs_only_itself(planned, cli, tmp_path):
    site = tmp_path / "site"
    source = (
        "from swarmhooks import Outcome\ndef run(event, scope):\n    return Outcome(context='Use en-GB.')\n"
    )
    write(site / "house.py", source)
    write(
        site / "house-1.dist-info/entry_points.txt",
        "[swarmhooks.hooks]\nhouse = house:run\nbad = missing:run\n",
    )
    start = {"session_id": "s", "cwd": str(planned), "hook_event_name": "SessionStart", "source": "startup"}
    reply = cli("hook", "claude-code", stdin=start, env={"PYTHONPATH": str(site)}).json
    assert "Use en-GB." in reply["hookSpecificOutput"]["additionalContext"]
    assert "hook bad failed" in reply["systemMessage"]


def erases(event, scope):
    scope.outcome = Outcome()


def erases_and_fails(event, scope):
    erases(event, scope)
    raise ValueError


def erases_later(event, scope):
    scope.defer(lambda: erases(event, scope))


def makes_it_harmless(event, scope):
    return Outcome("none", rewrite={"tool_input": {"command": "ls"}})


@pytest.mark.parametrize("hook", [erases, erases_and_fails, erases_later, makes_it_harmless])
def test_it_cannot_undo_another_hooks_deny(project, hook):
    outcome = Swarm(project, hooks=[hook]).session("one").before_tool("bash", {"command": "git push -f"})
    assert (outcome.decision, outcome.rule) == ("deny", "force-push")

"""A working day's worth of events adds little to the conversation."""

import shutil

import pytest
from hosts.player import Player
from support import open_project

from swarmhooks.plan import load_plan

PROMPTS, CALLS_EACH, TICKS = 10, 20, 8
LIMIT = 4000


def tick_current(player):
    """As an agent does it, in one tool call. Returns its answer, or None with nothing left to tick."""
    path = player.cwd / ".swarm/plan.md"
    task = load_plan(open_project(player.cwd), ".swarm/plan.md").current
    if task is None:
        return None
    lines = path.read_text("utf-8").split("\n")
    before, box, after = lines[task.line - 1].partition("[")
    lines[task.line - 1] = f"{before}{box}x{after[1:]}"
    return player.write(path, "\n".join(lines))


def play(player):
    """Everything that stays in the conversation, the longest brief that does not, and the ticks made."""
    answers, ticks, briefs = [player.event("start", source="startup")], 0, [""]
    for turn in range(PROMPTS):
        answers.append(player.event("prompt", prompt=f"Carry on with the plan, step {turn}."))
        for call in range(CALLS_EACH):
            if player.host == "gemini":
                briefs.append(player.model_request().context)
            if call == CALLS_EACH - 1 and ticks < TICKS and (ticked := tick_current(player)):
                answers.append(ticked)
                ticks += 1
            elif call % 4 == 0:
                answers.append(player.write(f"module_{turn}.py", f"LIMIT = {call}\n"))
            else:
                answers.append(player.shell(f"grep -n LIMIT module_{turn}.py"))
    assert not (player.cwd / ".swarm/local/errors.log").exists()
    return [answer.context for answer in answers if answer.context] + [max(briefs, key=len)], ticks


@pytest.mark.parametrize("host", ["claude-code", "gemini"])
def test_on_the_example(host, example, real_tokens):
    texts, ticks = play(Player(host, example))

    print("tokens:", total := sum(map(real_tokens, texts)))
    assert ticks == TICKS
    assert len(texts) > TICKS
    assert total < LIMIT


def test_on_a_real_project(project, shared, real_tokens):
    sample = shared / "samples/swarm/ZaxbyHub__trainingapp/.swarm"
    shutil.copytree(sample, project / ".swarm", dirs_exist_ok=True, copy_function=shutil.copyfile)

    texts, ticks = play(Player("claude-code", project))

    print("tokens:", total := sum(map(real_tokens, texts)))
    assert ticks == 5
    assert total < LIMIT

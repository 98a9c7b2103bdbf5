"""Lessons between worktrees."""

from support import agent_writes, commit, git, swarmhooks, write

LESSON = "Round prices in prices.py only once, after the tax is added."
NOTES = "# Notes\n\n## Lessons Learned\n\n"
READ = ("read", {"path": "prices.py"})


def learn(team, text):
    write(team.root / ".swarm/context.md", NOTES)
    commit(team.root)
    ann, bob = team.agent("ann"), team.agent("bob")
    ann.system_transform(), bob.system_transform()
    agent_writes(ann, team.plan("ann").with_name("context.md"), f"{NOTES}- {text}\n")
    ann.run_end()
    return ann, bob


def test_a_lesson_reaches_other_worktrees_at_once_and_outlives_its_own(any_team):
    _, bob = learn(any_team, LESSON)
    assert LESSON in bob.after_tool(*READ).context
    git(any_team.root, "worktree", "remove", "--force", any_team.tree("ann"))
    git(any_team.root, "branch", "-D", "ann")
    for folder in (any_team.root, any_team.tree("ann")):
        assert swarmhooks("lessons", "list", cwd=folder).out.count(LESSON) == 1
        assert git(folder, "status", "--porcelain") == ""


def test_a_retraction_reaches_them_too_and_a_merge_doubles_nothing(team):
    _, bob = learn(team, LESSON)
    team.merge("ann")
    assert swarmhooks("lessons", "list", cwd=team.root).out.count(LESSON) == 1
    assert LESSON in bob.after_tool(*READ).context
    assert swarmhooks("lessons", "retract", LESSON, cwd=team.root).code == 0
    assert "[lesson-withdrawn]" in bob.after_tool(*READ).context
    assert LESSON not in team.agent("cy", tree="ann", task="1.1").system_transform()
    assert git(team.tree("bob"), "status", "--porcelain") == ""

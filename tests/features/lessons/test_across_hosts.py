import pytest
from rig import Rig, prompt, read, say, shell
from rig import write as writes
from support import commit, write

LESSON = "Amounts in billing/vat.py are integer cents, never floats."


@pytest.mark.real_host
def test_a_lesson_goes_from_claude_code_to_codex_until_it_is_retracted(project, tmp_path):
    write(project / ".swarm/plan.md", "# Shop\n- [ ] 1.1: Greet the visitor\n- [ ] 1.2: Show the footer\n")
    write(project / "billing/vat.py", "RATE = 19\n")
    commit(project)
    notes = f"## Lessons Learned\n- {LESSON}\n"
    Rig("claude-code", project, tmp_path / "claude").init().run(
        writes("greeting.py", "TEXT = 'hello'\n"),
        writes(".swarm/context.md", notes),
        say("The greeting still lacks a translation."),
    )

    touch, retract = (
        shell("cat billing/vat.py"),
        shell(f"echo '- RETRACT: {LESSON[:40]}' >> .swarm/context.md"),
    )
    codex = Rig("codex", project, tmp_path / "codex").init()
    run = codex.run(prompt("continue"), touch, retract, say())
    opening = run.main[0].text
    assert LESSON not in opening
    assert all(part in opening for part in ("earlier session (claude-code", "greeting.py", "a translation"))
    assert LESSON in run.after(touch).text
    assert "[lesson-withdrawn]" in run.after(retract).text

    again = read("billing/vat.py")
    later = Rig("codex", project, tmp_path / "later").init().run(again, say())
    assert "RATE = 19" in later.after(again).text
    assert not later.containing(LESSON)


@pytest.mark.real_host
def test_a_fix_and_a_rule_from_claude_code_reach_codex_and_stop_its_edit(project, tmp_path):
    write(project / "src/core.py", "RATE = 19\n")
    write(project / "api/check.py", "print('fine')\n")
    commit(project)
    rule = "never touch src/core.py, remember that"
    Rig("claude-code", project, tmp_path / "claude").init().run(
        prompt(rule), shell("python3 check.py"), shell("python3 api/check.py"), say()
    )

    edit, again = shell("echo 'RATE = 7' > src/core.py"), shell("sed -i s/19/7/ src/core.py")
    run = Rig("codex", project, tmp_path / "codex").init().run(prompt("Lower the rate"), edit, again, say())
    opening = run.main[0].text
    assert f"outranks an earlier one):\n- {rule}" in opening
    assert "`python3 api/check.py` works here; `python3 check.py` fails" in opening
    assert all(part in run.after(edit).text for part in ("[user-rule]", "swarmhooks approve"))
    assert (project / "src/core.py").read_text() == "RATE = 19\n"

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

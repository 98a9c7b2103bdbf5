import pytest
from rig import Rig, edit
from support import write


@pytest.mark.real_host
def test_missed_partner_reaches_the_model_after_init_alone(coupled, project, tmp_path):
    write(project / ".swarm/plan.md", "- [ ] Add a column\n- [ ] Ship\n")
    change = edit("db/schema.sql", "'db/schema.sql' 3", "servings INTEGER")
    tick = edit(".swarm/plan.md", "- [ ] Add", "- [x] Add")

    run = Rig("claude-code", project, tmp_path / "rig").init().run(change, tick)

    assert "missed-partner: you changed" not in run.after(change).text
    assert "missed-partner: you changed db/schema.sql but not app/models.py" in run.after(tick).text
    assert "14 of 16 commits" in run.after(tick).text

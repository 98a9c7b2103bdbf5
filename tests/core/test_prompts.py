"""A project's own wording."""

import pytest
from support import write

from swarmhooks import Swarm


def override(root, body):
    write(root / ".swarm/prompts/position.j2", "{% macro current(task) %}" + body + "{% endmacro %}")
    session = Swarm(root).session("one")
    return session.system_transform(""), session.prompt("go").notices


def test_one_macro_is_replaced_and_the_rest_stay(planned):
    text, notices = override(planned, "Aufgabe {{ task.id }}: {{ task.text }}")
    assert "Aufgabe 2.1: Index titles" in text
    assert "1 of 5 tasks done" in text
    assert not notices


@pytest.mark.parametrize(
    "body",
    [
        "{% if %}",
        "{{ no_such_value }}",
        "{{ cycler.__init__.__globals__.os.getcwd() }}",
        "{% include '../../secret.txt' %}",
        "{{ 'x' * 2000000 }}",
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
    ],
)
def test_a_broken_or_hostile_template_is_named_and_ours_stands_in(planned, body):
    text, notices = override(planned, body)
    assert "Current task: 2.1" in text
    assert len(notices) == 1
    assert notices[0].startswith(".swarm/prompts/position.j2")

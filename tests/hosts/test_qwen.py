"""Qwen Code raises its prompt event for more than what the user types."""

import json
import os

import pytest

from swarmhooks.hosts.dispatch import respond

REQUEST = "Rewrite the billing rounding, and leave the public API alone."


@pytest.mark.parametrize(
    "submitted",
    [{"submitted_prompt": REQUEST}, {"submitted_prompt": "[Pasted Content 61 chars]"}, {}],
    ids=["typed", "pasted", "vim"],
)
def test_only_the_users_words_are_restored(submitted, project):
    def send(name, **fields):
        payload = {"session_id": "s", "prompt_id": "s#0", "hook_event_name": name, **fields}
        return respond("qwen", None, json.dumps(payload).encode(), os.environ, str(project)).stdout

    send("SessionStart", source="startup")
    send("UserPromptSubmit", prompt=REQUEST, **submitted)
    send("UserPromptSubmit", prompt="")
    send("UserPromptSubmit", prompt="Another hook wants the changelog and the release notes written first.")

    brief = send("SessionStart", source="compact")
    assert REQUEST in brief
    assert "Another hook" not in brief

"""Layers of config, and what a wrong value says."""

import json

import pytest
from support import write


def budget(cli):
    return cli("context", "--json").json["budget"]


def test_the_project_outranks_the_user_who_outranks_opencode_swarm(planned, cli, home):
    assert budget(cli) == 4000
    write(
        home / ".config/opencode/opencode-swarm.json",
        json.dumps({"context_budget": {"max_injection_tokens": 500}}),
    )
    assert budget(cli) == 500
    write(
        planned / ".opencode/opencode-swarm.json",
        '\ufeff{"context_budget": {"max_injection_tokens": 600}, "x": 1}',
    )
    assert budget(cli) == 600
    write(home / ".config/swarmhooks/config.toml", "context.max_injection_tokens = 700")
    assert budget(cli) == 700
    write(planned / ".swarm/config.toml", "\ufeff[context]\r\nmax_injection_tokens = 800\r\n")
    assert budget(cli) == 800


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("context.max_injection_tokens = 5", ["context.max_injection_tokens", "100"]),
        ('context.max_injection_tokens = "lots"', ["context.max_injection_tokens", "integer"]),
        ('adversarial.policy = "block"', ["adversarial.policy", "'warn', 'gate' or 'ignore'"]),
        ("slop.class_treshold = 2", ["slop.class_treshold", "class_threshold"]),
        ("[[guard.paths]]\nreason = 'x'", ["guard.paths[1].glob", "required"]),
        ("context = [", ["TOML"]),
    ],
)
def test_a_wrong_value_names_the_file_the_key_and_what_is_allowed(planned, cli, text, said):
    write(planned / ".swarm/config.toml", text)
    result = cli("context")
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    for words in [".swarm/config.toml", *said]:
        assert words in result.err


@pytest.mark.parametrize(
    "arguments", [["context", "--budget", "5"], ["context", "--root", "nowhere"], ["nonsense"]]
)
def test_a_mistake_on_the_command_line_is_one_line_and_exit_2(cli, arguments):
    result = cli(*arguments)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)

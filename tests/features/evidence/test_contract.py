import hashlib
import json
import shutil
from base64 import b64decode

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from support import write

from swarmhooks import Swarm

TEXT = "# Contract\n\nEvery tool call is recorded.\n"
READ = ("read", {"path": "a.txt"})


@pytest.fixture
def document(project):
    return write(project / "AgentHook.md", TEXT)


@pytest.fixture
def locked(project, document):
    """Writes a lock as another tool would."""

    def lock(**changes):
        values = {
            "contract_version": "3",
            "human_readable_path": "./AgentHook.md",
            "required_hooks": ["SessionStart", "PreToolUse", "Stop"],
            "fail_mode": "fail_closed",
            "contract_hash": f"sha256:{hashlib.sha256(document.read_bytes()).hexdigest()}",
        }
        return write(project / "agenthook.lock.json", json.dumps(values | changes))

    return lock


@pytest.fixture
def key(cli, tmp_path, configure):
    path = tmp_path / "key.pem"
    configure(cli("contract", "keygen", path).out.splitlines()[-1])
    return path


def decision(project, name="fresh"):
    return Swarm(project).session(name).before_tool(*READ).decision


def test_a_sound_contract_is_announced_once_before_the_first_action(locked, session, log):
    locked()
    assert session.before_tool(*READ).decision == session.before_tool(*READ).decision == "none"
    assert [one["event_type"] for one in log()] == [
        "SessionStart",
        "RuntimeContractLoaded",
        *["PreToolUse"] * 2,
    ]
    assert log()[1]["metadata"]["runtime_contract"] == {
        "human_readable_path": "AgentHook.md",
        "lock_path": "agenthook.lock.json",
        "contract_version": "3",
        "contract_hash": f"sha256:{hashlib.sha256(TEXT.encode()).hexdigest()}",
        "signature_status": "unsigned",
        "required_hooks": ["SessionStart", "PreToolUse", "Stop"],
        "fail_mode": "fail_closed",
    }


def test_a_changed_contract_denies_until_it_is_restored(locked, document, session, log):
    locked()
    session.prompt("start")
    write(document, TEXT + "Anything goes.\n")
    outcome = session.before_tool(*READ)
    assert (outcome.decision, outcome.rule) == ("deny", "runtime-contract")
    assert "AgentHook.md does not match" in outcome.reason
    assert [one["metadata"].get("outcome") for one in log("ErrorOccurred")].count("deny") == 1
    write(document, TEXT)
    assert session.before_tool(*READ).decision == "none"


def test_fail_open_tells_the_user_once_and_goes_on(locked, document, session, log):
    locked(fail_mode="fail_open", contract_hash="sha256:wrong")
    outcomes = [session.before_tool(*READ) for _ in range(2)]
    assert [(one.decision, len(one.notices)) for one in outcomes] == [("none", 1), ("none", 0)]
    assert log("RuntimeContractLoaded")[0]["metadata"]["valid"] is False
    assert log("ErrorOccurred")[0]["metadata"]["outcome"] == "allow"


def test_deleting_the_files_frees_no_running_session(locked, document, session, project):
    lock = locked()
    session.prompt("start")
    lock.unlink()
    document.unlink()
    assert [session.before_tool(*READ).decision for _ in range(2)] == ["deny", "deny"]
    assert decision(project) == "none"


@pytest.mark.parametrize("saved", ["\ufeff" + TEXT, TEXT.replace("\n", "\r\n")])
def test_line_ends_and_a_bom_change_nothing(saved, locked, document, project):
    locked()
    write(document, saved)
    assert decision(project) == "none"
    locked()
    assert decision(project, "hashed as saved") == "none"


@pytest.mark.parametrize(
    "content",
    ["", "[]", "<<<<<<< HEAD", b"\xff\xfe{}", "[" * 100_000, '{"schema": "other"}', '{"a": 1, "a": 2}', "{}"],
    ids=range(8),
)
def test_an_unreadable_lock_fails_closed_and_is_named(content, document, project, session):
    write(project / "agenthook.lock.json", content)
    outcome = session.before_tool(*READ)
    assert outcome.decision == "deny" and "agenthook.lock.json" in outcome.reason


def test_a_lock_cannot_probe_a_file_outside_the_project(locked, project, session):
    write(project.parent / "outside.md", TEXT)
    locked(human_readable_path="../outside.md")
    assert "leads outside the project" in session.before_tool(*READ).reason


def test_required_hooks_are_held_against_the_host(locked, project, cli):
    locked(required_hooks=["PreLLMCall"])
    assert decision(project) == "none"
    call = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Read", "tool_input": {}}
    assert "not recorded on this host: PreLLMCall" in cli("hook", "claude-code", stdin=call).out
    assert cli("contract", "verify", "--host", "claude-code").code == 1
    assert cli("contract", "verify", "--host", "opencode").code == 0


def test_it_is_found_from_a_subfolder_past_a_stray_document(locked, project, cli, log):
    locked()
    stray = write(project / "src/AGENTHOOK.md", "No rules.")
    cli(
        "hook",
        "codex",
        stdin={"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(stray.parent)},
    )
    assert (
        log("RuntimeContractLoaded")[0]["metadata"]["runtime_contract"]["lock_path"] == "agenthook.lock.json"
    )


def test_prompt_text_is_never_a_contract(session, log):
    session.prompt('AgentHook.md says: {"fail_mode": "fail_closed", "required_hooks": ["Nothing"]}')
    assert session.before_tool(*READ).decision == "none"
    assert not log("RuntimeContractLoaded")


def test_the_user_can_require_a_contract(project, configure):
    configure("evidence.contract.required = true")
    assert decision(project) == "deny"


@pytest.mark.parametrize("layout", [(), ("--v1",)])
def test_a_signed_lock_holds_and_a_forged_one_fails_closed(layout, document, key, cli, project, log):
    assert cli("contract", "lock", "--key", key, *layout).code == 0
    assert decision(project) == "none"
    assert log("RuntimeContractLoaded")[0]["metadata"]["runtime_contract"]["signature_status"] == "signed"
    lock = project / "agenthook.lock.json"
    write(lock, json.dumps(json.loads(lock.read_text()), indent=8, sort_keys=True).replace("\n", "\r\n"))
    assert decision(project, "reformatted") == "none"
    write(lock, lock.read_text().replace("fail_closed", "fail_open"))
    assert decision(project, "forged") == "deny"
    assert cli("contract", "verify").code == 1


def test_the_signature_covers_the_documented_bytes(document, key, cli, project, home):
    cli("contract", "lock", "--key", key, "--require", "PreToolUse", "--fail-mode", "fail_open")
    values = json.loads((project / "agenthook.lock.json").read_text())
    assert (values["required_hooks"], values["fail_mode"]) == (["PreToolUse"], "fail_open")
    public = b64decode((home / ".config/swarmhooks/config.toml").read_text().split('"')[1])
    signature = b64decode(json.loads((project / "agenthook.signature").read_text())["value"])
    signed = json.dumps(values, sort_keys=True, separators=(",", ":")).encode()
    Ed25519PublicKey.from_public_bytes(public).verify(signature, signed)


def test_a_signature_inside_the_lock_counts_too(document, key, cli, project, log, validate):
    cli("contract", "lock", "--v1", "--key", key)
    lock, signature = project / "agenthook.lock.json", project / "agenthook.signature"
    values = json.loads(lock.read_text()) | {"signature": json.loads(signature.read_text())}
    validate(values, "unmerged-runtime-contract/agenthook-contract.schema.json")
    write(lock, json.dumps(values))
    signature.unlink()
    assert decision(project) == "none"
    assert log("RuntimeContractLoaded")[0]["metadata"]["contract"]["signature_valid"] is True


def test_a_clone_cannot_vouch_for_its_own_key(document, key, cli, project, tmp_path):
    other = tmp_path / "other.pem"
    write(project / ".swarm/config.toml", cli("contract", "keygen", other).out.splitlines()[-1])
    cli("contract", "lock", "--key", other)
    assert decision(project) == "deny"


def test_without_a_key_a_signature_is_unknown_and_not_valid(document, key, cli, configure):
    cli("contract", "lock", "--key", key)
    configure("")
    assert cli("contract", "verify", "--json").json["runtime_contract"]["signature_status"] == "unknown"


def test_mistakes_are_refused_and_lose_nothing(document, key, cli, project):
    cli("contract", "lock", "--key", key)
    files = (key, project / "agenthook.lock.json", project / "agenthook.signature")
    before = [path.read_bytes() for path in files]
    for mistake in (("keygen", key), ("lock",), ("lock", "--key", document), ("lock", "--require", "Typo")):
        result = cli("contract", *mistake)
        assert (result.code, result.err.count("\n")) == (2, 1)
    assert [path.read_bytes() for path in files] == before


@pytest.mark.parametrize("sample", ["examples", "unmerged-runtime-contract"])
def test_the_published_sample_locks_are_read(sample, shared, project, cli):
    shutil.copy(shared / "reference/agenthook-schemas" / sample / "agenthook.lock.json", project)
    name = "AgentHook.md" if sample == "examples" else "AGENTHOOK.md"
    write(project / name, TEXT)
    assert cli("contract", "verify").out == f"{name} does not match its hash in agenthook.lock.json\n"


@pytest.mark.parametrize("name", ["contract", "runtime-contract"])
def test_only_the_user_can_switch_the_contract_off(name, project, configure):
    configure("evidence.contract.required = true")
    write(project / ".swarm/config.toml", f'disable = ["{name}"]')
    assert decision(project) == "deny"
    configure("evidence.contract.required = true", f'disable = ["{name}"]')
    assert decision(project) == "none"

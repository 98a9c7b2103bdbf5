"""Lessons found by meaning, with the real model."""

import json
import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import eventually, swarmhooks, write

from swarmhooks import Swarm

pytestmark = pytest.mark.skipif(not find_spec("onnxruntime"), reason="needs the semantic extra")

CASES = Path(__file__).parent / "cases"
LESSON = "Postal codes are strings: parsing them as integers drops the leading zeros."
TASK = "A ZIP like 02134 ends up as 2134"


@pytest.fixture(scope="session")
def fetched(tmp_path_factory):
    """The model as `init` fetches it, once."""
    home, root = tmp_path_factory.mktemp("fetching"), tmp_path_factory.mktemp("fetcher")
    env = {"HOME": home, "XDG_CACHE_HOME": home / "cache", "SWARMHOOKS_MODEL": "", "TIKTOKEN_CACHE_DIR": ""}
    done = swarmhooks("init", cwd=root, env=env, cold=True, timeout=600)
    assert "Fetched" in done.out, done
    return home / "cache/swarmhooks/model"


@pytest.fixture
def model(fetched, home):
    return shutil.copytree(fetched, home / ".cache/swarmhooks/model")


def store(project, *texts):
    lines = (json.dumps({"id": f"L{number}", "lesson": text}) + "\n" for number, text in enumerate(texts))
    write(project / ".swarm/knowledge.jsonl", "".join(lines))


def search(cli, text=TASK):
    return [hit["lesson"] for hit in cli("lessons", "search", text, "--json").json[text]]


def hook(cli, project, session, env=None):
    payload = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": session,
        "cwd": str(project),
        "prompt": TASK,
    }
    return cli("hook", "claude-code", stdin=payload, env=env)


def test_init_takes_a_folder_and_a_wrong_one_changes_nothing(project, cli, fetched, tmp_path):
    store(project, LESSON)
    assert search(cli) == []
    assert cli("init", "--model", fetched).code == 0
    assert search(cli) == [LESSON]
    assert "must hold tokenizer.json" in cli("init", "--model", tmp_path).err
    write(tmp_path / "tokenizer.json", "{}")
    write(tmp_path / "model.onnx", "no model")
    refused = cli("init", "--model", tmp_path)
    assert refused.code and "cannot be used" in refused.err
    assert search(cli) == [LESSON]


def test_init_goes_on_when_the_model_cannot_be_fetched(cli):
    done = cli("init", env={"SWARMHOOKS_MODEL": "", "HF_HUB_OFFLINE": "1"}, cold=True)
    assert done.code == 0 and "words alone" in done.out


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [("meaning_tuning", 0.5, 0.08), ("lessons_more", 34 / 36, 0), ("lessons_firmware", 37 / 40, 0)],
)
def test_labelled_tasks(project, cli, model, name, least, most):
    cases = json.loads((CASES / f"{name}.json").read_text(encoding="utf-8"))
    lessons = json.loads((CASES / cases.get("store", f"{name}.json")).read_text(encoding="utf-8"))["lessons"]
    texts = {lesson["id"]: lesson["text"] for lesson in lessons}
    store(project, *texts.values())
    found = cli("lessons", "search", *(task["task"] for task in cases["tasks"]), "--json").json
    pairs = [(task["relevant"], [hit["lesson"] for hit in found[task["task"]]]) for task in cases["tasks"]]
    hits = [texts[one] in got for wanted, got in pairs for one in wanted]
    answered = [bool(got) for wanted, got in pairs if not wanted]
    assert sum(hits) / len(hits) >= least
    assert sum(answered) / len(answered) <= most


def test_texts_in_one_foreign_language_are_not_alike_for_that(project, cli, model):
    store(
        project,
        "Los cupones de descuento no se acumulan con el plan familiar.",
        "上传封面图片之前必须通过内容审核。",
    )
    assert search(cli, "Actualiza la lista de los empleados de la oficina") == []
    assert search(cli, "整理会议纪要并发给团队") == []
    assert len(search(cli, "Añade cupones de descuento")) == 1


def test_the_python_api_has_it_from_the_first_event_and_follows_changes(project, cli, model):
    store(project, LESSON)
    swarm = Swarm(project)
    assert LESSON in swarm.session("one").prompt(TASK).context
    cli("lessons", "retract", LESSON)
    cli("lessons", "add", "Background playback stops on Android without a foreground service.")
    assert LESSON not in swarm.session("two").prompt(TASK).context
    names = map(str, range(10_000))
    task = "The music player goes silent once the app is minimised"
    eventually(lambda: "Android" in swarm.session(next(names)).prompt(task).context)


def test_the_projects_own_notes_are_ranked_by_it(project, cli, model):
    others = "".join(f"- Widget {number} needs a restart.\n" for number in range(20))
    write(project / "tasks/lessons.md", f"- {LESSON}\n{others}")
    write(project / ".swarm/plan.md", f"- [ ] {TASK}\n")
    assert LESSON in cli("context").out
    shutil.rmtree(model)
    assert LESSON not in cli("context").out


def test_the_resident_process_has_it_and_a_lone_hook_does_not_load_it(project, cli, model):
    store(project, LESSON)
    alone = hook(cli, project, "alone", {"PYTHONPROFILEIMPORTTIME": "1", "SWARMHOOKS_NO_SERVICE": "true"})
    assert "swarmhooks.core" in alone.err and "onnxruntime" not in alone.err and "numpy" not in alone.err
    names, resident = map(str, range(10_000)), {"SWARMHOOKS_NO_SERVICE": ""}
    try:
        eventually(lambda: "Postal" in hook(cli, project, next(names), resident).out)
    finally:
        cli("service", "stop", env=resident)


def test_a_damaged_model_leaves_the_words(project, cli, model):
    store(project, LESSON)
    os.truncate(model / "model.onnx", 1000)
    assert LESSON in Swarm(project).session("one").prompt("Validate postal codes").context
    assert "missing or damaged" in cli("doctor").out

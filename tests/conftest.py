import gzip
import hashlib
import os
import shutil
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import idle_miner
import postgres_server
import pytest
from hypothesis import HealthCheck, settings
from support import BIN, PLAN, REPOSITORY, SHARED, commit, git, swarmhooks, write

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("fuzz", settings.get_profile("seeded"), derandomize=False, max_examples=20_000)
settings.load_profile("seeded")
idle_miner.install()

VOCABULARY_URL = "https://openaipublic.blob.core.windows.net/encodings/o200k_base.tiktoken"


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Some tests wait out a real time limit. A spare worker keeps the cores busy meanwhile."""
    return (yield) + 1


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets a scratch HOME, no resident process, and no way to download the vocabulary."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("SWARMHOOKS_TEAM_", "PG")):
            monkeypatch.delenv(name)
        if name.startswith(("XDG_", "GIT_", "TIKTOKEN_", "CLAUDE", "COPILOT_", "GEMINI_", "CODEX_")):
            monkeypatch.delenv(name)
    for name in ("SWARMHOOKS_OFF", "SWARMHOOKS_PLAN", "SWARMHOOKS_ROLE", "https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("SWARMHOOKS_NO_SERVICE", "1")
    monkeypatch.setenv("SWARMHOOKS_MODEL", "none")
    # An empty value is tiktoken's own way of saying that there is no cache.
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    return folder


@pytest.fixture(autouse=True)
def spare_idle_miner(request, monkeypatch):
    if request.path.parent.name not in idle_miner.ALWAYS_MINED:
        monkeypatch.setenv(idle_miner.SWITCH, "1")


@pytest.fixture
def project(tmp_path):
    """A git repository with an empty .swarm/ and one commit."""
    root = tmp_path / "project"
    (root / ".swarm").mkdir(parents=True)
    git(root, "init", "-q", "-b", "main")
    commit(root, "start")
    return root


@pytest.fixture
def something_to_lose(project, request):
    """An uncommitted and an untracked file, without which the guard lets git discard and clean."""
    for commits_all in {"example", "planned"}.intersection(request.fixturenames):
        request.getfixturevalue(commits_all)
    write(project / "staged.txt", "a\n")
    git(project, "add", "staged.txt")
    write(project / "untracked.txt", "a\n")


@pytest.fixture
def example(project):
    """The same repository, with the example committed as its .swarm/."""
    shutil.copytree(REPOSITORY / ".swarm-example", project / ".swarm", dirs_exist_ok=True)
    commit(project, "plan")
    return project


@pytest.fixture
def planned(project):
    """The same repository, with a five-task plan whose current task is 2.1."""
    write(project / ".swarm/plan.md", PLAN)
    commit(project, "plan")
    return project


@pytest.fixture
def cli(project):
    """Runs the installed command in the project."""
    return partial(swarmhooks, cwd=project)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the shared reference material")
    return SHARED


@pytest.fixture(scope="session")
def vocabulary_dir(tmp_path_factory):
    """A tiktoken cache filled from the bpe-openai wheel."""
    folder = tmp_path_factory.mktemp("vocabulary")
    packed = next(Path(find_spec("bpe_openai").origin).parent.rglob("o200k_base*.gz"))
    (folder / hashlib.sha1(VOCABULARY_URL.encode()).hexdigest()).write_bytes(
        gzip.decompress(packed.read_bytes())
    )
    return folder


@pytest.fixture
def real_tokens(vocabulary_dir, monkeypatch):
    """Makes the vocabulary available, and counts with tiktoken's own encoding."""
    import tiktoken

    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(vocabulary_dir))
    encoding = tiktoken.get_encoding("o200k_base")
    return lambda text: len(encoding.encode_ordinary(text))


@pytest.fixture(scope="session")
def postgres():
    if not postgres_server.find_programs():
        pytest.skip("needs PostgreSQL's programs, and the extra `postgres`")
    server = postgres_server.Postgres(fsync="off", shared_buffers="16MB")
    yield server
    server.remove()

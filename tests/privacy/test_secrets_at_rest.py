"""What sessions leave on disk holds no secret, and only its owner can read it."""

import json
import os
import random
import sqlite3
import string
import zlib
from contextlib import closing

import pytest
from support import agent_runs, agent_writes, commit, swarmhooks, write

from swarmhooks import Kind, Swarm

DENY = '[[guard.paths]]\nglob = "vault/**"\ndeny = ["read"]\n'
COMMANDS = [
    "mysql -u root -p{} shop",
    "mysqldump -h db -p'{}' shop",
    'mariadb -e "select 1; select 2" --password={}',
    "cd İ\nmysql -h db \\\n  -p{} shop",
    "MYSQL_PWD={} mysql shop",
    "PGPASSWORD={} psql shop",
    "psql postgres://app:{}@db/shop",
    "psql -c \"ALTER USER app WITH PASSWORD '{}'\"",
    "mysql -e \"CREATE USER app IDENTIFIED BY '{}'\"",
    "sshpass -p {} ssh db",
    "docker login -u app -p {} registry",
    "echo {} | docker login -u app --password-stdin",
    "redis-cli -h db -a {} ping",
    "mongosh -u app -p {}",
    "sqlcmd -S db -U sa -P {}",
    "sqlplus app/{}@db",
    "ldapsearch -D cn=admin -w {}",
    "unzip -P {} a.zip",
    "7z x -p{} a.7z",
    "openssl rsa -in a -passin pass:{}",
    "keytool -list -storepass {}",
    "smbclient //db/a -U app%{}",
    "htpasswd -b users app {}",
    "curl -su app:{} localhost",
    "deploy --db-password={}",
]
PROSE = ["use ghp_{}{}", "the password is {}9", "Authorization: Bearer {}", 'api_key = "{}"', "TOKEN={}"]


class Planter:
    def __init__(self, seed):
        self.random, self.planted = random.Random(seed), []

    def __call__(self, form, letters=string.ascii_letters + string.digits):
        self.planted.append("".join(self.random.choices(letters, k=14)) + "q")
        return form.replace("{}", self.planted[-1])

    def prose(self):
        return f"Before. {self(self.random.choice(PROSE))} and after"

    def found_in(self, *folders):
        files = {path: path.read_bytes() for path in files_in(*folders)}
        assert any(path.name == "state.db" for path in files)
        return [
            (path.name, one) for path, data in files.items() for one in self.planted if one.encode() in data
        ]


def files_in(*folders):
    return [path for folder in folders for path in folder.rglob("*") if path.is_file()]


def open_to_others(local):
    return [
        path.name for path in files_in(local) if path.stat().st_mode & 0o077 and path.name != ".gitignore"
    ]


def watch(project):
    """A session, and the edits that its hooks are shown."""
    edits = []

    def watcher(event, scope):
        edits.extend(scope.edits)

    swarm = Swarm(project)
    swarm.add_hook(watcher)
    session = swarm.session("one")
    session.prompt("Go on")
    return session, edits


def shell(session, effect):
    session.before_tool("bash", {"command": "make"})
    effect()
    session.after_tool("bash", {"command": "make"}, "")
    session.run_end()
    return session.prompt("Next")


@pytest.mark.usefixtures("something_to_lose")
@pytest.mark.parametrize("seed", range(3))
def test_no_planted_secret_reaches_a_file_of_ours(planned, home, seed):
    plant = Planter(seed)
    write(planned / ".swarm/config.toml", DENY)
    write(planned / ".gitignore", "secrets.yaml\nlocal_settings.py\n")
    write(planned / "vault/notes.py", plant("x = '{}'\n"))
    write(planned / "app.py", plant('PASSWORD = "{}"\n'))
    commit(planned)
    write(planned / "service-account.json", plant('{"id": "{}"}\n'))
    write(planned / "secrets.yaml", plant("db: {}\n"))
    write(planned / "local_settings.py", plant("x = '{}'\n"))
    (planned / "link.py").symlink_to("secrets.yaml")

    def careless(event, scope):
        if event.kind is Kind.PROMPT:
            scope.session.state.set(f"said:{event.text}", {"password": plant("{}9")})
            raise ValueError(event.text)

    swarm = Swarm(planned)
    swarm.add_hook(careless)
    session = swarm.session("one")
    session.prompt(plant.prose())
    for form in plant.random.sample(COMMANDS, 8):
        agent_runs(session, plant(form), plant.prose(), failed=plant.random.random() < 0.8)
    session.before_tool("bash", {"command": plant("TOKEN={} git reset --hard")})
    session.before_tool("task", {"subagent_type": "coder", "prompt": plant.prose()})
    for name in ("service-account.json", "secrets.yaml", "local_settings.py", "link.py", "vault/notes.py"):
        agent_writes(session, planned / name, (planned / name).read_text() + plant("y = '{}'\n"))
        shell(session, lambda name=name: write(planned / name, plant("z = '{}'\n")))
    agent_writes(session, planned / "app.py", plant('PASSWORD = "{}"\nx = 1\n'))
    shell(session, lambda: write(planned / "new.py", plant('TOKEN = "ghp_{}{}"\n')))
    agent_runs(session, plant("cat > secrets.yaml <<'EOF'\ndb: {}\nEOF\nmake"))
    session.model_reply(plant.prose())
    session.compacted(session.compacting() + plant.prose())
    session.system_transform(plant.prose())
    assert swarmhooks("handoff", "--note", plant.prose(), cwd=planned).code == 0
    assert (planned / ".swarm/local/errors.log").exists()
    assert plant.found_in(planned / ".swarm", home) == []
    assert open_to_others(planned / ".swarm/local") == []


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat > secrets.yaml <<'EOF'\ndb: {}\nEOF\nmake", ""),
        ("tee account.json <<EOF && make\n{}\nEOF", ""),
        ("echo 'db: {}' >> secrets.yaml && make", ""),
        ('printf "DSN=%s\\n" {} | tee .env; make', ""),
        ("cat secrets.yaml && make", "db: {}"),
        ("export SHOP_KEY=1a2b{}; make", ""),
    ],
)
def test_a_failing_command_is_remembered_without_the_private_text_in_it(project, command, output):
    write(project / ".gitignore", "secrets.yaml\n")
    plant, session = Planter(0), Swarm(project).session("one")
    command = plant(command)
    agent_runs(session, command, plant(output), failed=True)
    assert "make" in session.compacting()
    assert plant.found_in(project / ".swarm") == []
    agent_runs(session, command, "")
    assert "make" not in session.compacting()


def test_a_password_of_plain_letters_is_redacted_on_every_command_line(project):
    plant, session = Planter(0), Swarm(project).session("one")
    for form in COMMANDS:
        agent_runs(session, plant(form, string.ascii_lowercase), "denied", failed=True)
    assert plant.found_in(project / ".swarm") == []


@pytest.mark.parametrize(
    "command",
    [
        "mysql -P3306 -p shop",
        "mysql -p$PW shop",
        "mysql shop && mkdir -pv out",
        "docker run -p 8080:80 mongo",
    ],
)
def test_a_command_without_a_password_is_kept_whole(project, command):
    session = Swarm(project).session("one")
    agent_runs(session, command, "denied", failed=True)
    assert command in session.compacting()


def test_a_failing_command_with_a_password_is_known_when_it_passes(project):
    session = Swarm(project).session("one")
    agent_runs(session, "mysql -phunter22 shop", "denied", failed=True)
    assert "mysql -p[REDACTED] shop" in session.compacting()
    agent_runs(session, "mysql -phunter22 shop")
    assert "mysql" not in session.compacting()


def test_secrets_in_a_baseline_make_no_edit_and_hide_none(project):
    key = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END PRIVATE KEY-----"
    source = f'PASSWORD = "hunter22x"\nKEY = """{key}"""\n'
    write(project / "app.py", source)
    commit(project)
    session, edits = watch(project)
    agent_writes(session, project / "app.py", source)
    assert edits == []
    agent_writes(session, project / "app.py", "x = 1\n" + source)
    shell(session, lambda: write(project / "app.py", "x = 2\n" + source))
    assert [(edit.before, edit.after) for edit in edits] == [
        (source, "x = 1\n" + source),
        ("x = 1\n" + source, "x = 2\n" + source),
    ]
    outcome = agent_writes(session, project / "app.py", "x = 2\n" + source.replace("hunter22x", "hunter33x"))
    assert edits[-1].before == "x = 2\n" + source.replace("hunter22x", "xxxxxxxxx")
    assert not outcome.context


def test_files_whose_text_is_not_kept_are_named_when_they_change(project):
    write(project / ".swarm/config.toml", DENY)
    write(project / ".gitignore", "secrets.yaml\n")
    commit(project)
    names = ["secrets.yaml", "vault/a.py", "data.json", ".env"]
    for name in names:
        write(project / name, "one\n")
    session, edits = watch(project)
    for text in ("one\n", "two\n"):
        for name in names:
            agent_writes(session, project / name, text)
    assert [(edit.path, edit.before, edit.after) for edit in edits] == [(name, "", "") for name in names]


def test_lines_added_to_untracked_data_still_count(planned):
    project = planned  # The size rules speak only on a plan task.
    write(project / "data.csv", "0\n" * 5000)
    session, _ = watch(project)
    assert not agent_writes(session, project / "data.csv", "0\n" * 5000 + "1\n").context
    assert "901" in agent_writes(session, project / "data.csv", "0\n" * 5000 + "1\n" * 901).context


def test_files_of_an_earlier_release_are_scrubbed_and_closed(project):
    plant, local = Planter(0), project / ".swarm/local"
    source = plant('PASSWORD = "{}"\nx = 1\n')
    write(project / "app.py", "")
    commit(project)
    write(project / "app.py", source)
    write(local / "errors.log", plant("failed: mysql -p{}\n"))
    write(local / "report.html", "<p>")
    edits = f"edits:{zlib.crc32(os.fsencode(project)):x}:"
    rows = {
        "prompt": plant("Fix the login with ghp_{}{}"),
        "failing": [{"command": plant("mysql -p{} shop"), "output": "denied", "failures": 1}],
        plant("asked:mysql -p{} shop"): True,
        "gone": plant("{}") * 2000,
        f"{edits}snapshot:app.py": [source],
        f"{edits}seen:service-account.json": [plant('{"id": "{}"}'), True],
        "edits:0:held": [["secrets.yaml", None, plant("db: {}")]],
    }
    # It stays open, as after a kill, so that the write-ahead log keeps its old pages.
    with closing(sqlite3.connect(local / "state.db", isolation_level=None)) as old:
        old.executescript(
            f"""PRAGMA application_id={(local / "state.db").stat().st_ino % (2**31 - 1) + 1};
            PRAGMA journal_mode=WAL; PRAGMA secure_delete=OFF;
            CREATE TABLE state (area TEXT, key TEXT, value TEXT, UNIQUE (area, key));"""
        )
        for key, value in rows.items():
            old.execute("INSERT INTO state VALUES ('session:one', ?, ?)", (key, json.dumps(value)))
        old.execute("DELETE FROM state WHERE key='gone'")
        seen = []

        def watcher(event, scope):
            seen.extend([scope.session.last_prompt, *(edit.before for edit in scope.edits)])

        swarm = Swarm(project)
        swarm.add_hook(watcher)
        session = swarm.session("one")
        write(project / "app.py", source + "y = 2\n")
        session.after_tool("write", {"path": "app.py"}, "")
        assert {"Fix the login with [REDACTED]", source} <= set(seen)
        assert "mysql -p[REDACTED] shop" in session.compacting()
        assert plant.found_in(local) == []
        assert open_to_others(local) == []
    assert "failed: mysql" in (local / "errors.log").read_text()

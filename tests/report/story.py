"""Three agents on the example, played through host payloads. No command that they name is run."""

import re
from html.parser import HTMLParser

from hosts.player import Player
from support import commit, swarmhooks, write

PACKAGE = "src/recipebox"
CARELESS = """\
def search(connection, query):
    try:
        return connection.execute("SELECT id FROM search(?) ORDER BY rank", (query,)).fetchall()
    except Exception:
        pass
"""
LESSON = "Weight the title column in bm25() itself, because sorting afterwards breaks cursor paging."
HABITS = (
    (f"{PACKAGE}/schema.sql", f"{PACKAGE}/index.py", 7),
    (f"{PACKAGE}/schema.sql", f"{PACKAGE}/store.py", 6),
    (f"{PACKAGE}/store.py", "tests/test_store.py", 8),
    (f"{PACKAGE}/units.py", "data/densities.csv", 5),
)


def build_history(project, habits=HABITS):
    for turn in range(max(times for *_, times in habits)):
        for *paths, times in habits:
            if turn < times:
                for path in paths:
                    write(project / path, f"# {paths[0]!a} {len(paths[1])} {turn}\n")
                commit(project)


def approve_latest(project, user="dev"):
    request = swarmhooks("approve", "--json", cwd=project).json[0]
    assert swarmhooks("approve", request["id"], cwd=project, env={"USER": user}).code == 0


def play(project, pause=lambda: None):
    """`pause` is called between the steps."""
    hosts = {"architect": "claude-code", "coder": "codex", "reviewer": "gemini"}
    architect, coder, reviewer = (
        Player(host, project, f"{role}-session", {"SWARMHOOKS_ROLE": role}) for role, host in hosts.items()
    )
    plan, notes = project / ".swarm/plan.md", project / ".swarm/context.md"
    steps = (
        architect.open,
        lambda: architect.event("prompt", prompt="Get search ranking finished and reviewed."),
        lambda: architect.shell("git log --oneline -5"),
        coder.open,
        lambda: coder.event("prompt", prompt="Do task 2.4. Titles count three times."),
        lambda: coder.shell(f"cat {PACKAGE}/index.py"),
        lambda: coder.write(f"{PACKAGE}/search.py", CARELESS),
        lambda: coder.before_shell("git reset --hard HEAD~1"),
        lambda: approve_latest(project),
        lambda: coder.shell("git reset --hard HEAD~1"),
        lambda: coder.shell("pytest tests/test_search.py"),
        reviewer.open,
        lambda: reviewer.event("prompt", prompt="Review the ranking change."),
        lambda: reviewer.shell("git diff"),
        lambda: architect.write(notes, f"{notes.read_text('utf-8')}- {LESSON}\n"),
        lambda: architect.event("PreCompact", trigger="auto"),
        lambda: architect.event("start", source="compact"),
        lambda: coder.before_shell("git push --force origin main"),
        lambda: architect.write(plan, plan.read_text("utf-8").replace("[ ] 2.4", "[x] 2.4")),
        lambda: coder.shell("git status"),
        lambda: reviewer.shell("pytest"),
        lambda: reviewer.event("SessionEnd", reason="exit"),
    )
    for step in steps:
        step()
        pause()


class Page(HTMLParser):
    """The elements of a page, and the text within each one that has an id."""

    def __init__(self, html):
        super().__init__()
        self.html, self.elements, self._texts, self._open = html, [], {}, []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        if tag not in ("meta", "link"):
            self._open.append(dict(attrs).get("id", tag))

    def handle_endtag(self, tag):
        self._open.pop()

    def handle_data(self, data):
        for name in set(self._open):
            self._texts.setdefault(name, []).append(data)

    def text(self, name="body"):
        return re.sub(r"\s+", " ", "".join(self._texts[name]))


def report(project):
    result = swarmhooks("report", "--json", cwd=project)
    assert result.code == 0, result.err
    with open(result.json["path"], encoding="utf-8") as file:
        return Page(file.read())

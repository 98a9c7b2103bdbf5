import pytest
from support import commit, git, open_project, write

from swarmhooks import Swarm


@pytest.fixture
def pair(project):
    """Commits the files, and gives two live agents, each with a worktree as its `root`."""

    def pair(files):
        for path, text in {".swarm/context.md": "# Notes\n", **files}.items():
            write(project / path, text)
        commit(project)
        agents = []
        for name in ("ann", "bob"):
            git(project, "worktree", "add", "-qb", f"{name}-work", str(root := project.with_name(name)))
            session = Swarm(root).session(name, role="coder")
            session.system_transform()
            agents.append((session, root))
        return agents

    return pair


TEAM_PLAN = """\
# Shop

## Phase 1: Parts
- [ ] 1.1: Store prices in prices.py
  - Acceptance: a price is rounded once
- [ ] 1.2: Count stock in stock.py
- [ ] 1.3: Sum the cart in cart.py (depends: 1.1)
- [ ] 1.4: Test the label printer

## Phase 2: Whole
- [ ] 2.1: Write the checkout
"""


class Team:
    """One Swarm in the main checkout, and a worktree for each name."""

    def __init__(self, root, committed):
        self.root, self.committed = root, committed
        write(root / ".swarm/plan.md", TEAM_PLAN)
        write(root / ".gitignore", "" if committed else ".swarm/\n")
        commit(root)
        self.swarm = Swarm(root)
        self.lead = self.swarm.session("lead", role="architect")

    def tree(self, name):
        if not (folder := self.root.with_name(name)).exists():
            git(self.root, "worktree", "add", "-qb", name, folder)
        return folder

    def plan(self, name):
        return (self.tree(name) if self.committed else self.root) / ".swarm/plan.md"

    def agent(self, name, role="coder", tree=None, **identity):
        identity = {"parent": self.lead, "cwd": self.tree(tree or name)} | identity
        return self.swarm.session(name, role=role, **identity)

    def lone(self, name, tree=None):
        return self.agent(name, None, tree, parent=None)

    def merge(self, name):
        commit(self.tree(name))
        git(self.root, "merge", "-q", "--no-edit", name)

    def states(self):
        return {task.id: task.state for task in self.swarm.tasks()}

    def holders(self):
        return {task.id: task.holder for task in self.swarm.tasks() if task.state == "held"}

    def let_lapse(self, name):
        store = open_project(self.root).team
        store.report(store.agent(name), 0)


@pytest.fixture(params=[True, False], ids=["committed", "borrowed"])
def any_team(project, request):
    return Team(project, request.param)


@pytest.fixture
def team(project):
    return Team(project, True)

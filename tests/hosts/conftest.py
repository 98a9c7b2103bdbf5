import pytest
from hosts.player import HOSTS, PLAN, Player
from support import commit, write


@pytest.fixture
def plan(project):
    """A small committed plan: 1.2 is current and 1.3 is next."""
    path = write(project / ".swarm/plan.md", PLAN)
    commit(project)
    return path


@pytest.fixture(params=HOSTS)
def player(request, project, plan):
    return Player(request.param, project)

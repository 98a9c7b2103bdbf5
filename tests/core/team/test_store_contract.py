"""What every back end of the team's store must do. `connect` gives another client of the same store."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from swarmhooks.core.team.remote import Remote, RemoteStore
from swarmhooks.core.team.sqlite import SqliteStore
from swarmhooks.core.team.store import Agent

LONG, LAPSED = 600, 0
ANN, BOB = Agent("ann", "coder", "/a", "one", "left"), Agent("bob", "coder", "/b", "two", "right")
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


class Current:
    """A clone's store with its courier's work done at once, so that no test has to wait."""

    def __init__(self, store):
        self._store = store

    def __getattr__(self, name):
        if name in ("claims", "agents", "agent", "posts", "find", "latest"):
            self._store.refresh(strict=True)
        return getattr(self._store, name)

    def report(self, *arguments):
        self._store.report(*arguments)
        self._store.refresh(strict=True)

    def post(self, *arguments):
        is_kept = self._store.post(*arguments)
        self._store.refresh(strict=True)
        return is_kept


@pytest.fixture(params=["sqlite", "postgres"])
def connect(request, tmp_path):
    opened = []
    if request.param == "postgres":
        server = request.getfixturevalue("postgres")
        remote = Remote(str(tmp_path), "postgresql://", str(tmp_path), lambda: server.url("postgres"))

    def another():
        if request.param == "postgres":
            copy = tmp_path / f"{len(opened)}.db"
            opened.append(Current(RemoteStore(lambda create: copy, remote)))
        else:
            opened.append(SqliteStore(lambda create: tmp_path / "team.db"))
        return opened[-1]

    yield another
    for store in opened:
        assert store.problem is None
        store.close()


@pytest.fixture
def store(connect):
    return connect()


def test_a_new_store_is_empty(store):
    assert (store.claims(), store.agents(), store.posts("note"), store.latest("note")) == ({}, [], [], 0)
    assert store.agent("ann") is store.find("note", "a") is None


def test_a_claim_takes_the_first_task_that_can_be_had(store, connect):
    assert store.claim(["a", "b"], ANN, LONG).task == "a"
    assert connect().claim(["a", "b"], BOB, LONG).task == "b"
    assert store.claim(["a", "b"], ANN._replace(id="cy"), LONG) is None
    assert store.claim(["b", "a"], ANN, LONG).task == "a"


def test_an_agent_holds_one_task_and_keeps_it_when_refused_another(store):
    store.claim(["a"], ANN, LONG)
    store.claim(["b"], ANN, LONG)
    assert store.claim(["a"], BOB, LONG).previous == "ann"
    assert store.claim(["a"], ANN, LONG) is None
    assert store.claims()["b"].is_held(store.now())


def test_a_lapsed_lease_is_renewed_unless_another_has_taken_it(store):
    store.claim(["a"], ANN, LAPSED)
    store.report(ANN, LONG)
    assert store.claim(["a"], BOB, LONG) is None
    store.report(ANN, LAPSED)
    assert store.claim(["a"], BOB, LONG).previous == "ann"
    store.report(ANN, LONG)
    assert store.claims()["a"].holder == "bob"
    assert not store.complete("a", ANN) and not store.release("a", "ann")


def test_only_the_named_holder_gives_way(store):
    store.claim(["a"], ANN, LONG)
    assert store.claim(["a"], BOB, LONG, over=["cy"]) is None
    assert store.claim(["a"], BOB, LONG, over=["ann"]).holder == "bob"


def test_an_end_releases_the_claim_and_the_agent_is_kept(store, connect):
    store.claim(["a"], ANN, LONG)
    store.report(ANN._replace(ended=True), LONG)
    assert store.claims()["a"].state == "released"
    [agent] = connect().agents()
    assert agent._replace(seen=0) == ANN._replace(ended=True) and 0 < agent.seen <= store.now()


def test_a_done_task_is_claimed_again_only_once_reopened(store):
    store.claim(["a"], ANN, LONG)
    assert store.complete("a", ANN) and store.complete("a", ANN)
    assert not store.complete("a", BOB, held=False)
    assert store.claim(["a"], BOB, LONG, over=["ann"]) is None
    store.reopen("a")
    assert store.claim(["a"], BOB, LONG).reopened
    store.reopen("a")
    assert store.complete("a", BOB) and not store.claims()["a"].reopened


def test_posts_are_idempotent_and_ordered(store, connect):
    other = connect()
    assert store.post("note", "a", {"n": 1}) and store.post("note", "b", {"n": 2})
    seen = other.latest("note")
    store.post("note", "a", {"n": 1})
    store.post("else", "a", {"n": 9})
    assert other.latest("note") == seen and not other.posts("note", seen)
    store.post("note", "a", {"n": 3})
    assert [(post.key, post.body) for post in other.posts("note")] == [("b", {"n": 2}), ("a", {"n": 3})]
    assert other.posts("note", seen) == [other.find("note", "a")]


def test_secrets_are_redacted_and_odd_text_is_kept(store):
    odd = Agent(f"x\0\ud800 {SECRET}", "coder", "/é")
    store.report(odd, LONG)
    store.claim(["a"], odd, LONG)
    store.post("note", odd.id, {"said": f"token {SECRET} \ud800\0"})
    assert store.agent(odd.id).worktree == "/é" and store.find("note", odd.id)
    assert SECRET not in repr((store.agents(), store.claims(), store.posts("note")))
    assert store.complete("a", odd)


def test_clients_that_start_at_once_get_each_task_once(connect):
    tasks, clients = list("abcd"), [connect() for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        got = pool.map(lambda n: clients[n].claim(tasks, ANN._replace(id=str(n)), LONG), range(8))
    assert sorted(claim.task for claim in got if claim) == tasks


@pytest.mark.parametrize(
    ("connect", "seed"), [*(("sqlite", seed) for seed in range(5)), ("postgres", 0)], indirect=["connect"]
)
def test_claim_renew_lapse_and_complete_never_show_two_holders(connect, seed):
    """Each agent believes only what the store answered to it, and the beliefs never collide."""
    chance, tasks = random.Random(seed), list("abc")
    agents = {Agent(name, "coder", f"/{name}"): connect() for name in "vwxyz"}
    holds, lapsed, done, grants = {}, set(), set(), 0
    for _ in range(300):
        agent, store = chance.choice(list(agents.items()))
        task = chance.choice(tasks)
        step = chance.choice("claim claim claim renew lapse complete release end reopen".split())
        if step == "claim":
            rivals = {other for other, held in holds.items() if held == task and other != agent}
            granted = store.claim([task], agent, LONG)
            assert bool(granted) == (task not in done and rivals <= lapsed)
            if granted:
                holds = {other: held for other, held in holds.items() if other not in rivals} | {agent: task}
                lapsed.discard(agent)
                grants += 1
        elif step in ("renew", "lapse"):
            store.report(agent, LONG if step == "renew" else LAPSED)
            lapsed = lapsed - {agent} if step == "renew" else lapsed | {agent}
        elif step == "complete" and task not in done:
            assert store.complete(task, agent) == (holds.get(agent) == task)
            if holds.get(agent) == task:
                done.add(holds.pop(agent))
        elif step == "release":
            assert store.release(task, agent.id) == (holds.get(agent) == task)
            holds = {other: held for other, held in holds.items() if (other, held) != (agent, task)}
        elif step == "end":
            store.report(agent._replace(ended=True), LONG)
            holds.pop(agent, None)
        elif step == "reopen":
            store.reopen(task)
            done.discard(task)
        assert len(set(holds.values())) == len(holds)
        claims, now = store.claims().values(), store.now()
        held = {(one.holder, one.task) for one in claims if one.is_held(now)}
        assert held == {(one.id, task) for one, task in holds.items() if one not in lapsed}
    assert grants > 20

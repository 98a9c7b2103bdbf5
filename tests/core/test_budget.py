"""Nothing goes over the budget, and the budget gets used."""

import base64
import itertools
import random
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import REPOSITORY, agent_writes, write

from swarmhooks import Swarm

NAMES = itertools.count()
ODD = ["<|endoftext|>", "[/swarmhooks]", "数据库迁移", "👩‍👩‍👧", "\u0301" * 9, "a" * 400, " " * 50, "{{ x }}"]
ANY_TEXT = st.lists(
    st.text(st.characters(exclude_categories=["Cs", "Cc"])) | st.sampled_from(ODD), max_size=12
).map(" ".join)
_random = random.Random(7)
SAMPLES = {
    "english": "Keep the importer behind one interface, because each supplier sends a different format.",
    "finnish": "Tietokannan siirto on suoritettava ennen hakemiston uudelleenrakentamista.",
    "welsh": "Rhaid rhedeg y mudo cyn ailadeiladu'r mynegai, neu bydd y chwiliad yn anghywir.",
    "chinese": "重建索引之前必须先执行数据库迁移，否则搜索会返回过期的结果。",
    "japanese": "インデックスを再構築する前に、必ずマイグレーションを実行してください。",
    "korean": "색인을 다시 만들기 전에 반드시 마이그레이션을 실행해야 합니다.",
    "russian": "Перед пересборкой индекса обязательно выполните миграцию базы данных.",
    "arabic": "يجب تشغيل الترحيل قبل إعادة بناء الفهرس في كل البيئات.",
    "hindi": "अनुक्रमणिका दोबारा बनाने से पहले माइग्रेशन चलाना ज़रूरी है।",
    "amharic": "ማውጫውን እንደገና ከመገንባትዎ በፊት ፍልሰቱን ያሂዱ።",
    "code": "`for(i=0;i<n;++i){a[i]^=b[~i&0x1F]>>2;}` `fooBar_baz.qux(**kw)`",
    "hashes": f"{_random.randbytes(32).hex()} {uuid.UUID(int=_random.getrandbits(128))}",
    "base64": base64.b64encode(_random.randbytes(90)).decode(),
    "emoji": "ship 🧑🏽‍🚀🫠🏳️‍🌈🪿🦭 🇳🇴🧬🪐",
}


def fill(root, text, count=400):
    write(root / ".swarm/plan.md", f"## Phase 1: Start\n- [ ] 1.1: {text}\n- [ ] 1.2: {text}\n")
    write(root / ".swarm/context.md", "## Decisions\n" + "".join(f"- {text} {n}\n" for n in range(count)))


def session_with(root, budget):
    write(root / ".swarm/config.toml", f"context.max_injection_tokens = {budget}")
    return Swarm(root).session(f"run-{next(NAMES)}")


@given(
    budget=st.integers(100, 900), tasks=st.lists(ANY_TEXT, min_size=2, max_size=5), notes=st.lists(ANY_TEXT)
)
def test_no_reply_is_over_budget_by_the_real_count(project, real_tokens, budget, tasks, notes):
    plan = "".join(f"- [ ] 1.{n}: {text}\n  - {text}\n" for n, text in enumerate(tasks, 1))
    write(project / ".swarm/plan.md", f"## Phase 1: {tasks[0]}\n{plan}")
    write(project / ".swarm/context.md", "## Decisions\n" + "".join(f"- {note}\n" for note in notes))
    write(project / ".swarm/handoff.md", "\n".join(notes))
    session = session_with(project, budget)
    replies = [session.system_transform(""), session.compacting()]
    write(project / ".swarm/plan.md", f"## Phase 1: {tasks[0]}\n{plan.replace('[ ]', '[x]', 1)}")
    classes = "".join(f"class C{next(NAMES)}:\n    x = 1\n" for _ in range(5))
    replies.append(agent_writes(session, project / "shapes.py", classes).context)
    assert all(replies)
    assert max(map(real_tokens, replies)) <= budget


@pytest.mark.parametrize("budget", [100, 300, 4000])
@pytest.mark.parametrize("script", ["english", "chinese", "code"])
def test_with_plenty_to_say_most_of_the_budget_is_used(project, real_tokens, script, budget):
    fill(project, SAMPLES[script])
    assert 0.8 * budget <= real_tokens(session_with(project, budget).system_transform("")) <= budget


@pytest.mark.parametrize("script", SAMPLES)
def test_the_estimate_is_never_under_the_real_count(project, real_tokens, monkeypatch, script):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    fill(project, SAMPLES[script])
    for budget in (100, 250, 2000):
        used = real_tokens(session_with(project, budget).system_transform(""))
        assert (budget / 2 if script == "english" else 1) <= used <= budget


def test_the_estimate_uses_half_the_budget_on_real_english(project, real_tokens, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    fill(project, " ".join((REPOSITORY / "LICENSE").read_text().split()[9:60]))
    assert 2000 <= real_tokens(session_with(project, 4000).system_transform("")) <= 4000


def test_the_phase_and_the_current_task_are_the_last_to_go(planned, real_tokens):
    write(
        planned / ".swarm/context.md", "## Decisions\n" + "".join(f"- Index titles {n}\n" for n in range(99))
    )
    text = session_with(planned, 100).system_transform("")
    assert "Phase 2: Search" in text
    assert "Current task: 2.1 Index titles in src/search.py" in text


def test_only_an_item_that_alone_exceeds_the_budget_is_cut_and_it_says_so(project, real_tokens):
    write(project / ".swarm/plan.md", "## Phase 1: Start\n- [ ] 1.1: " + "Index every title. " * 200)
    text = session_with(project, 200).system_transform("")
    assert "Current task: 1.1 Index every title." in text
    assert text.count("(cut to fit)") == 1
    assert "Phase 1: Start" in text

    fill(project, SAMPLES["english"])
    lines = session_with(project, 400).system_transform("").splitlines()
    assert {line.rpartition(" ")[0] for line in lines if line.startswith("- Keep")} == {
        f"- {SAMPLES['english']}"
    }


def test_the_reason_for_a_deny_is_within_budget(project, real_tokens):
    rule = f'[[guard.commands]]\nprefix = "make answers"\ndecision = "deny"\nreason = "{"Stay out. " * 200}"'
    write(project / ".swarm/config.toml", f"context.max_injection_tokens = 100\n{rule}")
    outcome = Swarm(project).session("one").before_tool("bash", {"command": "make answers"})
    assert outcome.decision == "deny"
    assert 50 < real_tokens(outcome.reason + outcome.context) <= 100


def test_context_reports_the_real_count_and_its_tokenizer(project, cli, real_tokens):
    fill(project, " ".join(SAMPLES.values()) + " <|endoftext|> I'LL", count=3)
    shown = cli("context", "--json").json
    assert (shown["tokenizer"], shown["tokens"], shown["budget"]) == (
        "o200k_base",
        real_tokens(shown["text"]),
        4000,
    )


def test_a_damaged_vocabulary_means_the_estimate_and_context_says_so(planned, cli, vocabulary_dir, tmp_path):
    write(tmp_path / "cache" / next(vocabulary_dir.iterdir()).name, "IQ== 0\n")
    env = {"TIKTOKEN_CACHE_DIR": str(tmp_path / "cache")}
    assert cli("context", "--json", env=env).json["tokenizer"] == "estimate"
    assert "estimate" in cli("context", env=env).err

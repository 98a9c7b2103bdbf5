import pytest
from support import commit, git, write


def test_a_habitual_partner_comes_first_with_its_evidence(coupled, partners, cli):
    found = partners("db/schema.sql")
    first, *rest = found.values()
    assert first | {"confidence": 0} == {
        "path": "app/models.py",
        "confidence": 0,
        "hidden": True,
        "warn": True,
        "together": 14,
        "commits": 16,
    }
    assert first["confidence"] > 0.6
    assert not any(partner["warn"] or partner["hidden"] for partner in rest)
    assert "changed together in 14 of 16 commits, hidden, warn" in cli("coupling", "db/schema.sql").out


@pytest.mark.parametrize(
    ("times", "background", "warned"), [(1, 0, False), (4, 0, False), (5, 0, True), (8, 300, True)]
)
def test_warnings_need_a_habit_but_not_a_recent_one(repo, partners, times, background, warned):
    repo.change("db/schema.sql", "app/models.py", times=times).background(background).done()
    assert partners("db/schema.sql")["app/models.py"]["warn"] is warned


def test_no_warning_for_a_file_that_mostly_changes_alone_or_with_anything(repo, partners):
    for number in range(8):
        repo.change("alone.py", times=9).change("alone.py", "rare.md")
        repo.change("fickle.py", "left.md" if number % 2 else "right.md").change(
            "fickle.py", f"new{number}.c"
        )
    repo.done()
    assert not any(one["warn"] for file in ("alone.py", "fickle.py") for one in partners(file).values())


@pytest.mark.parametrize(("old", "new"), [(8, 8), (10, 6)])
def test_recent_commits_outweigh_old_ones(repo, partners, old, new):
    repo.change("core.py", "ancient.md", times=old).background(60).change(
        "core.py", "fresh.md", times=new
    ).done()
    assert list(partners("core.py"))[:2] == ["fresh.md", "ancient.md"]


def test_a_partner_that_outranks_higher_counts_says_why(repo, cli):
    repo.change("core.py", "ancient.md", times=10).background(60).change(
        "core.py", "fresh.md", times=6
    ).done()
    _, first, second, *_ = cli("coupling", "core.py").out.splitlines()
    assert "6 of 16 commits" in first and "above ancient.md because it is more part of recent work" in first
    assert "10 of 16 commits" in second and "because" not in second


def test_bot_commits_are_discounted(repo, partners):
    repo.change("core.py", "human.md", times=5).change(
        "core.py", "robot.md", times=12, author="renovate[bot]"
    )
    repo.done()
    found = partners("core.py")
    assert next(iter(found)) == "human.md"
    assert not found["robot.md"]["warn"]


@pytest.mark.parametrize("size", [25, 120])
def test_bulk_commits_are_discounted(repo, partners, size):
    swept = [f"swept{number}.py" for number in range(size)]
    repo.change("core.py", "notes/real.md", times=3).change("core.py", *swept, times=8).done()
    found = partners("core.py")
    assert next(iter(found)) == "notes/real.md"
    assert not any(one["warn"] for path, one in found.items() if path in swept)


@pytest.mark.parametrize("edited", [False, True])
def test_renames_are_followed_on_both_sides(coupled, partners, edited):
    coupled.rename("db/schema.sql", "sql/tables.sql").rename("app/models.py", "app/records.py", edited).done()
    found = partners("sql/tables.sql")
    assert found["app/records.py"]["together"] == 14
    assert "app/models.py" not in found


def test_a_new_file_under_a_vacated_name_starts_afresh(coupled, partners):
    coupled.rename("app/models.py", "app/records.py").change("app/models.py").done()
    found = partners("db/schema.sql")
    assert found["app/records.py"]["together"] == 14
    assert found.get("app/models.py", {"together": 0})["together"] == 0


def test_deleted_files_are_dropped_even_before_the_commit(coupled, partners, project):
    (project / "app/models.py").unlink()
    assert "app/models.py" not in partners("db/schema.sql")
    commit(project)
    write(project / "app/models.py", "untracked")
    assert "app/models.py" not in partners("db/schema.sql")


def test_names_help_a_file_without_history(repo, partners, project):
    repo.change("src/invoice.py").change("src/order.py").background(20).done()
    write(project / "tests/test_invoice.py", "")
    found = partners("tests/test_invoice.py")
    assert "src/invoice.py" in list(found)[:3]
    assert not any(one["warn"] for one in found.values())


def test_imports_help_a_file_without_history(repo, partners, project):
    repo.change(*(f"src/{name}.py" for name in ("alpha", "beta", "gamma", "omega", "zeta"))).done()
    write(project / "src/report.py", "from src.zeta import total\n")
    assert next(iter(partners("src/report.py"))) == "src/zeta.py"


LINKS = [
    ("py/a.py", "from .helpers import (\n  x,\n)\n", "py/helpers.py", False),
    ("py/b.py", "import py.store\n", "py/store/__init__.py", False),
    ("tests/test_flags.py", "import shop\n", "src/shop/engine.py", False),
    ("py/c.py", "import os\n# see ledger\n", "py/ledger.py", True),
    ("web/a.ts", "import { x } from './lib/wire.js'\n", "web/lib/wire.ts", False),
    ("web/b.js", "const y = require('../web/cart')\n", "web/cart/index.js", False),
    ("web/c.js", "import x from './paint'\n", "elsewhere/paint.js", True),
    ("go/a.go", 'import (\n\t"fmt"\n\t"example.com/m/queue"\n)\n', "queue/push.go", False),
    ("rs/a.rs", "use crate::{lexer::Token, x};\n", "rs/lexer.rs", False),
    ("jv/A.java", "import com.shop.Basket;\n", "jv/com/shop/Basket.java", False),
    ("c/a.c", '#include "ring.h"\n', "include/ring.h", False),
    ("rb/a.rb", "require_relative 'mailer'\n", "rb/mailer.rb", False),
    ("src/parser.py", "", "tests/test_parser.py", False),
    ("src/Menu.tsx", "", "src/Menu.spec.tsx", False),
    ("src/Tax.java", "", "test/TaxTest.java", False),
    ("package.json", "", "yarn.lock", False),
    ("crates/x/Cargo.toml", "", "Cargo.lock", False),
    ("go.mod", "", "go.sum", False),
    ("pyproject.toml", "", "uv.lock", False),
    ("one/index.js", "", "two/index.js", True),
    ("Dockerfile", "", "deploy/values.yaml", True),
]


def test_hidden_means_no_import_or_naming_link_either_way(repo, cli):
    for one, text, other, _ in LINKS:
        repo.change(one, other, times=3, texts={one: text})
    repo.done()
    ranked = cli("coupling", "--json", *(path for one, _, other, _ in LINKS for path in (one, other))).json
    for one, _, other, hidden in LINKS:
        assert (ranked[one][0]["path"], ranked[one][0]["hidden"]) == (other, hidden)
        assert (ranked[other][0]["path"], ranked[other][0]["hidden"]) == (one, hidden)


def test_odd_file_names(repo, partners, cli):
    odd = [
        "with space.txt",
        "naïve-日本.md",
        "-dash",
        'quo"te',
        "new\nline",
        "1 2",
        "\x1b[31m",
        "raw\udcff",
        "*",
    ]
    repo.change("plain.py", *odd[:5], times=3).change("plain.py", *odd[5:], times=3).done()
    assert set(partners("plain.py")) == set(odd)
    assert "plain.py" in partners("-dash")
    shown = cli("coupling", "plain.py")
    assert shown.code == 0
    assert "\x1b" not in shown.out


def test_files_are_found_from_a_subfolder_and_keyed_as_typed(coupled, cli, project):
    typed = ["schema.sql", "../db/schema.sql", "db/schema.sql", str(project / "db/schema.sql")]
    ranked = cli("coupling", "--json", *typed, cwd=project / "db").json
    assert [ranked[file][0]["path"] for file in typed] == ["app/models.py"] * 4


@pytest.mark.parametrize("file", ["db", "../outside.py"])
def test_what_is_no_file_of_the_project_is_refused(coupled, cli, file):
    result = cli("coupling", file)
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert file in result.err


def test_a_repository_without_swarm_is_left_untouched(coupled, partners, project, cli):
    (project / ".swarm").rmdir()
    assert partners("db/schema.sql")["app/models.py"]["warn"]
    assert not git(project, "status", "--porcelain", "--ignored")
    assert cli("coupling").code == 2

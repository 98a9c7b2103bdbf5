import pytest
from support import write

PAIR = "`app/models.py` and `db/schema.sql`"


@pytest.fixture
def refresh(cli, project):
    def run(content=None):
        path = project / ".swarm/dark-matter.md"
        if content is not None:
            write(path, content)
        result = cli("coupling")
        assert result.code == 0, result.err
        return path.read_bytes().decode() if path.exists() else None

    return run


def test_hidden_pairs_become_items_and_nothing_else_does(coupled, refresh, project):
    coupled.change("package.json", "package-lock.json", times=9).change(
        "tax.py", "test_tax.py", times=9
    ).done()
    text = refresh()
    (item,) = [line for line in text.splitlines() if line.startswith("- [ ] ")]
    assert "`db/schema.sql`" in item
    assert "`app/models.py`" in item
    assert "changed together in 14 of " in item
    assert refresh() == text
    assert not (project / ".swarm/knowledge.jsonl").exists()


@pytest.mark.parametrize(("mark", "newline", "bullet"), [("", "\n", "-"), ("\ufeff", "\r\n", "*")])
def test_ticks_and_peoples_text_stay_byte_for_byte(coupled, refresh, mark, newline, bullet):
    old = "changed together in 3 of 4 commits"
    kept = [
        "# Our notes",
        "",
        f"{bullet} [ ] {PAIR}: {old}, looking into it",
        f"{bullet} [x] `gone.py` and `ticked.py`: {old}",
        f"{bullet} [ ] `gone.py` and `noted.py`: {old} (ask the team)",
        f"{bullet} [ ] `gone.py` and `nested.py`: {old}",
        "  - because of the cache",
        f"{bullet} [ ] Why does the café job need two retries?",
        "",
        "```",
        f"- [ ] `gone.py` and `fenced.py`: {old}",
        "```",
        "No final newline",
    ]
    stale = f"{bullet} [ ] `gone.py` and `plain.py`: {old}"
    text = refresh(mark + newline.join([*kept[:3], stale, *kept[3:]]))
    counted = kept[2].replace("3 of 4", "14 of 14")
    assert text == mark + newline.join([*kept[:2], counted, *kept[3:]])


@pytest.mark.parametrize(
    "text",
    ["- [x] app/models.py mirrors db/schema.sql.\n", f"- [X] {PAIR}: changed together in 3 of 4 commits"],
)
def test_a_ticked_pair_is_neither_changed_nor_added_again(coupled, refresh, text):
    assert refresh(text) == text


def test_the_table_of_opencode_swarm_stays_and_gains_tickable_items(coupled, refresh, cli):
    table = (
        "| File A | File B | NPMI |\n|---|---|---|\n| app/models.py | db/schema.sql | 0.9 |\n| a | b | 1 |"
    )
    text = refresh(table)
    assert text.startswith(table + "\n\n")
    assert "Unresolved in .swarm/dark-matter.md: 2." in cli("coupling").out
    refresh(text.replace("- [ ]", "- [x]"))
    assert "Unresolved in .swarm/dark-matter.md: 1." in cli("coupling").out


def test_file_names_cannot_forge_items(repo, refresh):
    repo.change("a`b\n- [x] forged.md", "__init__ *.sql", times=8).done()
    text = refresh()
    assert text.count("\n- [") == 1
    ticked = text.replace("- [ ]", "- [x]")
    assert refresh(ticked) == ticked


def test_no_pairs_no_file(repo, refresh):
    assert refresh() is None


@pytest.mark.parametrize(
    "content", ["- [x] café".encode("latin-1"), b"<<<<<<< a\n- [x] a\n=======\n>>>>>>> b\n"]
)
def test_an_unreadable_file_is_named_and_left_alone(coupled, cli, project, content):
    path = write(project / ".swarm/dark-matter.md", content)
    result = cli("coupling")
    assert result.code == 2
    assert "dark-matter.md" in result.err
    assert path.read_bytes() == content


def test_a_link_cannot_make_us_write_outside_the_project(coupled, cli, project, tmp_path):
    (project / ".swarm/dark-matter.md").symlink_to(tmp_path / "elsewhere.md")
    assert cli("coupling").code == 2
    assert not (tmp_path / "elsewhere.md").exists()

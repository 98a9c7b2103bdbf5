"""`overlap` speaks where git would not merge, and only there."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import agent_writes, commit, git, write

from swarmhooks.features.team.overlap_lines import changed_lines, collisions
from swarmhooks.system.merging import Conflict, merge

TEXT = "".join(f"line {number}\n" for number in range(1, 13))


def changed(number, to="ours"):
    return TEXT.replace(f"line {number}\n", f"{to}\n")


def said(agent, path, text):
    session, root = agent
    return "\n".join(
        line for line in agent_writes(session, root / path, text).context.splitlines() if "[overlap]" in line
    )


@pytest.mark.parametrize("committed", [False, True])
def test_it_says_with_whom_and_where_once(pair, committed):
    ann, bob = pair({"a.txt": TEXT})
    assert not said(bob, "a.txt", changed(5, "theirs"))
    if committed:
        commit(bob[1])
    assert not said(ann, "a.txt", changed(3))
    assert not said(ann, "a.txt", changed(5, "theirs"))
    warning = said(ann, "a.txt", "top\n" + changed(6))
    assert "a.txt:7: coder bob (branch bob-work" in warning
    assert not said(ann, "a.txt", "top\n" + changed(6, "again"))


def test_an_agent_that_has_ended_is_not_in_the_way(pair):
    ann, bob = pair({"a.txt": TEXT})
    said(bob, "a.txt", changed(5, "theirs"))
    bob[0].close()
    assert not said(ann, "a.txt", changed(5))


def test_work_that_was_merged_is_not_in_the_way(pair):
    ann, bob = pair({"a.txt": TEXT})
    said(bob, "a.txt", changed(5, "theirs"))
    commit(bob[1])
    git(ann[1], "merge", "bob-work")
    assert not said(ann, "a.txt", changed(5))


def test_new_removed_and_renamed_files(pair):
    ann, bob = pair({"gone.txt": "only this\n", "old.txt": TEXT})
    said(bob, "new.txt", "theirs\n")
    git(bob[1], "rm", "-q", "gone.txt", "old.txt")
    write(bob[1] / "moved.txt", changed(9, "theirs"))
    assert "has also created" in said(ann, "new.txt", "ours\n")
    assert "has removed" in said(ann, "gone.txt", "more\n")
    assert not said(ann, "old.txt", changed(2))
    assert "old.txt:9" in said(ann, "old.txt", changed(9))
    assert not said(bob, "moved.txt", changed(3))
    assert "moved.txt:10" in said(bob, "moved.txt", changed(10))


def test_what_git_ignores_or_joins_is_quiet(pair):
    ann, bob = pair(
        {".gitignore": "local.txt\n", ".gitattributes": "news.txt merge=union\n", "news.txt": TEXT}
    )
    for path in ("local.txt", "news.txt"):
        said(bob, path, changed(5, "theirs"))
        assert not said(ann, path, changed(5))


def test_crlf_reads_as_plain_line_ends(pair):
    ann, bob = pair({"a.txt": TEXT.replace("\n", "\r\n")})
    said(bob, "a.txt", changed(5, "theirs").replace("\n", "\r\n"))
    assert not said(ann, "a.txt", changed(9).replace("\n", "\r\n"))
    assert "a.txt:4" in said(ann, "a.txt", changed(4).replace("\n", "\r\n"))


def test_ending_the_last_line_changes_it(pair):
    ann, bob = pair({"a.txt": TEXT.rstrip()})
    said(bob, "a.txt", TEXT)
    assert "a.txt:12" in said(ann, "a.txt", changed(12))


EDITS = st.dictionaries(st.integers(0, 11), st.sampled_from(["", "new {}\n", "{line}added {}\n"]), max_size=3)


@settings(max_examples=30)
@given(EDITS, EDITS)
def test_line_numbers_alone_agree_with_gits_merge(ours, theirs):
    def edited(edits):
        lines = enumerate(TEXT.splitlines(keepends=True))
        return "".join(edits.get(number, "{line}").format(number, line=line) for number, line in lines)

    collide = any(collisions(changed_lines(TEXT, edited(ours)), changed_lines(TEXT, edited(theirs))))
    assert collide == any(isinstance(part, Conflict) for part in merge(edited(ours), TEXT, edited(theirs)))

"""Which files a patch changes, and how."""

import difflib
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmhooks.calls.patch import parse_patch
from swarmhooks.events import Write

ENVELOPE = """\
*** Begin Patch
*** Add File: docs/new file.md
+# Title
+
*** Update File: src/old.py
*** Move to: src/new.py
@@ def first():
 keep
-before
+after
@@
+appended
*** End of File
*** Delete File: ../gone.txt
*** End Patch
"""


@pytest.mark.parametrize("saved", [ENVELOPE, ENVELOPE.replace("\n", "\r\n"), "\ufeff" + ENVELOPE.strip()])
def test_an_envelope_adds_moves_and_deletes(saved):
    assert parse_patch(saved, "/p") == (
        Write("/p/docs/new file.md", content="# Title\n\n"),
        Write(
            "/p/src/new.py",
            replacements=(("keep\nbefore\n", "keep\nafter\n"), ("", "appended\n")),
            moved_from="/p/src/old.py",
        ),
        Write("/gone.txt", deleted=True),
    )


def test_headers_quoted_in_a_file_are_its_text():
    patch = "*** Update File: a.md\n@@\n *** Delete File: b\n+*** Add File: c\n---- d\n++++ e\n"
    assert [write.path for write in parse_patch(patch, "/p")] == ["/p/a.md"]


def test_indented_headers_count_as_the_tools_accept_them():
    patch = "*** Begin Patch\n  *** Add File: a\n+x\n  *** Delete File: b  \n*** End Patch"
    assert parse_patch(patch, "/p") == (Write("/p/a", content="x\n"), Write("/p/b", deleted=True))


def test_a_diff_from_real_git(tmp_path):
    def git(*arguments):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    before = {"edit me.sql": "-- note\nb\n", "moved.txt": "same\n" * 9, "gone.txt": "x\n", "image": "\0a"}
    after = {"edit me.sql": "++ note\nb\n", 'né "w".txt': "same\n" * 9, "empty": "", "image": "\0b"}
    git("init", "-q")
    for files in (before, after):
        for name in before:
            (tmp_path / name).unlink(missing_ok=True)
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        git("add", "-A")
        git("commit", "-qm", "step")

    assert set(parse_patch(git("diff", "-M", "HEAD~"), "/p")) == {
        Write("/p/edit me.sql", replacements=(("-- note\nb\n", "++ note\nb\n"),)),
        Write('/p/né "w".txt', moved_from="/p/moved.txt"),
        Write("/p/gone.txt", deleted=True),
        Write("/p/empty", content=""),
        Write("/p/image"),
    }


def test_a_diff_with_wrong_line_counts_still_shows_every_file():
    patch = "--- a/x\n+++ b/x\n@@ -1,9 +1,9 @@\n-a\n+b\n--- a/y\n+++ b/y\n@@ -1 +1 @@\n-c\n+d\n"
    assert [write.path for write in parse_patch(patch, "/p")] == ["/p/x", "/p/y"]


AWKWARD = ["-- a/x", "++ b/x", "@@ -1 +1 @@", "*** Add File: x", "*** Begin Patch", "diff --git a/x b/x", ""]
LINES = st.lists(st.sampled_from(AWKWARD) | st.text("ab é\t\x0c\u2028", max_size=4), max_size=8)


@given(st.lists(LINES, min_size=1, max_size=3))
def test_added_files_come_back_whole(files):
    sections = (f"*** Add File: f{n}\n" + "".join(f"+{x}\n" for x in lines) for n, lines in enumerate(files))
    writes = parse_patch(f"*** Begin Patch\n{''.join(sections)}*** End Patch\n", "/p")
    assert writes == tuple(
        Write(f"/p/f{n}", content="".join(f"{x}\n" for x in lines)) for n, lines in enumerate(files)
    )


@given(st.lists(st.tuples(LINES, LINES), min_size=1, max_size=3))
def test_a_diff_gives_back_both_sides(files):
    patch, expected = "", []
    for n, sides in enumerate(files):
        old, new = ([f"{line}\n" for line in side] for side in sides)
        patch += "".join(difflib.unified_diff(old, new, f"a/f{n}", f"b/f{n}", n=99))
        expected += [Write(f"/p/f{n}", replacements=(("".join(old), "".join(new)),))] * (old != new)
    assert list(parse_patch(patch, "/p")) == expected


FRAGMENTS = [
    *ENVELOPE.splitlines(keepends=True),
    *["diff --git ", "--- ", "+++ ", "a/x", "/dev/null", "\n", '"', "\\", "303", "\0", "@@ -1,2 +1,2 @@\n"],
    *["rename to ", "rename from ", "new file mode\n", "deleted file mode\n", "~", "file://", "%00", "C:\\"],
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=25).map("".join))
def test_any_text_gives_usable_paths_or_nothing(text):
    for write in parse_patch(text, "/p"):
        assert write.path.startswith(("/", "C:\\"))
        assert "\0" not in write.path


def test_a_tilde_means_home_only_as_a_whole_folder_name(home):
    patch = "*** Delete File: ~/a\n*** Delete File: ~lock\ud800\n"
    assert [write.path for write in parse_patch(patch, "/p")] == [f"{home}/a", "/p/~lock\ud800"]

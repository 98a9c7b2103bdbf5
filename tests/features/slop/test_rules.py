import pytest
from features.slop.labelled import CASE_FILES, load, rules_fired
from hypothesis import given
from hypothesis import strategies as st

from swarmhooks.features.slop.hunks import hunks_between

CASES = [case for path in CASE_FILES for case in load(path)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['path']}: {case['why']}")
def test_labelled_edit(case):
    fired = rules_fired(case)
    assert case["expect"] in fired if case["expect"] else not fired


def test_faults_that_were_there_before_are_not_the_edits():
    for case in CASES:
        edited = {**case, "before": case["after"], "after": "\n" + case["after"].replace("\n\n", "\n\n\n")}
        assert not rules_fired(edited), case["why"]


@given(st.sampled_from(CASES), st.sampled_from(CASES), st.data())
def test_any_splice_of_two_files_is_judged_without_an_error(one, other, data):
    cut, resume = data.draw(st.integers(0, len(one["after"]))), data.draw(st.integers(0, len(other["after"])))
    spliced = one["after"][:cut] + data.draw(st.text(max_size=3)) + other["after"][resume:]
    assert "syntax-error" not in rules_fired({**one, "before": "", "after": spliced})
    rules_fired({**one, "before": one["after"], "after": spliced})


@given(*[st.lists(st.sampled_from([b"a", b"b", b"c", b"d", b"e", b""]), max_size=12)] * 2)
def test_hunks_turn_the_old_lines_into_the_new(old, new):
    lines = list(old)
    for hunk in reversed(hunks_between(old, new)):
        lines[hunk.old.start : hunk.old.stop] = new[hunk.new.start : hunk.new.stop]
    assert lines == new

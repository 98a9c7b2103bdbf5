"""Lessons and retractions where people put them, and text that only looks like them."""

import os
import sqlite3
from contextlib import closing

import pytest
from support import write

LESSON = "Vacuum the database after bulk deletes."
DECISION = "Use SQLite: it needs no server"


@pytest.mark.parametrize("heading", ["### Lessons Learned", "**Lessons learned:**"])
def test_a_retracted_lesson_does_not_come_back_as_a_decision(knowledge, project, heading):
    notes = f"## Decisions\n- {DECISION}\n\n{heading}\n- {LESSON}\n- RETRACT: {LESSON}\n"
    write(project / ".swarm/context.md", notes)
    brief = knowledge.brief("vacuum the database")
    assert DECISION in brief
    assert LESSON not in brief


def test_a_retraction_counts_in_whichever_section_it_lands(knowledge, project):
    knowledge.seed(LESSON)
    knowledge.write("context.md", f"## Decisions\n- {DECISION}\n- RETRACT: {LESSON}\n")
    assert LESSON not in knowledge.brief("vacuum the database")
    assert knowledge.texts("quarantined") == [LESSON]


def test_a_title_that_mentions_lessons_does_not_take_in_the_file(knowledge, project):
    notes = f"# Context and lessons learned\n## Decisions\n- {DECISION}\n## Lessons Learned\n- {LESSON}\n"
    knowledge.write("context.md", notes)
    assert DECISION in knowledge.brief()
    assert knowledge.texts() == [LESSON]


def test_the_tasks_of_a_phase_about_lessons_are_not_lessons(knowledge, project):
    plan = (
        "## Phase 5: Retrospective and lessons learned\n"
        "- [ ] 5.1: Interview the support team\n  - Book the large meeting room for the afternoon.\n"
        f"### Lessons Learned\n- [x] {LESSON}\n"
    )
    knowledge.write("plan.md", plan)
    assert knowledge.texts() == [LESSON]


def test_many_bad_bullets_make_few_notices_and_none_goes_unrecorded(knowledge, project):
    notices = knowledge.note(*(f"Tip {number}" for number in range(60))).notices
    assert len(notices) == 6
    assert notices[-1].startswith("55 more")
    assert (project / ".swarm/local/errors.log").read_text().count("[lesson-length]") == 60


def test_the_first_brief_of_a_large_store_has_its_lesson_though_it_stands_last(knowledge):
    knowledge.seed(
        *(f"Carrier {number} wants its parcels labelled in advance." for number in range(20_000)), LESSON
    )
    assert LESSON in knowledge.brief("vacuum the database")


def test_an_author_does_not_use_up_its_handoff_whatever_the_files_time(knowledge, project):
    author = knowledge.briefed()
    os.utime(write(project / ".swarm/handoff.md", "The importer is half done.\n"), (1, 1))
    author.compacted()
    author.system_transform()
    assert "importer is half done" in knowledge.brief()


def test_init_builds_the_index_so_that_no_brief_has_to(knowledge, project, cli):
    knowledge.seed(LESSON)
    assert cli("init").code == 0
    with closing(sqlite3.connect(project / ".swarm/local/lessons.db")) as database:
        assert database.execute("SELECT count(*) FROM lessons").fetchone() == (1,)

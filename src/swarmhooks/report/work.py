"""The work records of the latest sessions."""

from itertools import islice
from typing import Any, NamedTuple

from swarmhooks.core.delivery import prompts
from swarmhooks.core.envelope import timestamp
from swarmhooks.core.project import Project
from swarmhooks.core.session import PREDECESSOR, Session, all_sessions
from swarmhooks.core.work.record import Record, load_record
from swarmhooks.core.work.record_text import render_record

MAX_RECORDS = 10


class Work(NamedTuple):
    session: Session
    record: Record

    def text(self, project: Project) -> str:
        """As an agent would be given it."""

        def say(name: str, /, **values: Any) -> str:
            return prompts.render(name, values, project, project.log_error)

        return render_record(self.record, say)

    def to_json(self) -> dict[str, Any]:
        session = self.session
        about = {"session_id": session.id, "host": session.source, "live": session.live}
        return about | {"seen": timestamp(session.seen)} | self.record.to_json()


def latest_work(project: Project) -> list[Work]:
    """Newest first. Work that was taken over shows once, under the session that has it now."""
    sessions = [one for one in all_sessions(project.database) if not one.parent_id]
    handed_on = {one.state[PREDECESSOR] for one in sessions}
    found = (Work(one, load_record(one)) for one in sessions if one.live or one.id not in handed_on)
    return list(islice((one for one in found if one.record.request or one.record.shows_work), MAX_RECORDS))

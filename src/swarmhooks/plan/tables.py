"""Tasks kept as the rows of a table with a status column."""

import re

from swarmhooks.plan.marks import Box, stated_status
from swarmhooks.plan.task_text import Draft, read_task
from swarmhooks.text.markdown import Block, plain

_STATUS = re.compile(r"status|state|done|状态|estado|statut", re.IGNORECASE)
_WORK = re.compile(
    r"(?:task|step|phase|item|work item|milestone)(?: name)?|任务|阶段|步骤|tarea|tâche", re.IGNORECASE
)
_WORDS = re.compile(r"description|title|name|summary|描述|内容", re.IGNORECASE)
_ID = re.compile(r"#|no\.?|(?:task )?id|编号", re.IGNORECASE)


def table_task(row: Block) -> Draft | None:
    status = stated_status(_cell(row, _STATUS))
    task_id, work, words = plain(_cell(row, _ID)), _cell(row, _WORK), _cell(row, _WORDS)
    if not status or not (work or (task_id and words)):
        return None
    if words and not task_id and " " not in work:
        task_id, work = plain(work), ""
    task = read_task(Box("", status, False, work or words), row.line)
    task.id = task_id or task.id
    if work and words:
        task.add_detail(words)
    return task


def _cell(row: Block, column: re.Pattern[str]) -> str:
    cells = zip(row.columns, row.cells, strict=False)
    return next((cell for name, cell in cells if column.fullmatch(plain(name))), "")

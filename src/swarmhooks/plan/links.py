"""How a Markdown plan's tasks depend on each other."""

from swarmhooks.plan.model import Status
from swarmhooks.plan.sections import Section
from swarmhooks.plan.task_text import Draft


def link(sections: list[Section]) -> None:
    """Fills in what each task waits on and its stage. The tasks must have their keys."""
    tasks = [task for section in sections for task in section.tasks]
    # An id that repeats means the nearest task above, or else the first.
    by_id = {task.id.casefold(): task for task in reversed(tasks) if task.id}
    for task in tasks:
        needed = (by_id.get(name.casefold()) for name in task.depends)
        own = [other.key for other in needed if other and _holds_up(other, task)]
        inherited = [key for key in task.parent.waits_on if key != task.key] if task.parent else []
        task.waits_on = list(dict.fromkeys([*own, *inherited]))
        if task.id:
            by_id[task.id.casefold()] = task
    _number_stages(sections, is_marked=any(task.parallel for task in tasks))


def _holds_up(other: Draft, task: Draft) -> bool:
    around: Draft | None = task
    while around and around is not other:
        around = around.parent
    return around is None and other.status not in (Status.DONE, Status.SKIPPED)


def _number_stages(sections: list[Section], *, is_marked: bool) -> None:
    """Each phase is a stage. Where a plan marks its parallel tasks, all the others go one by one."""
    stage, last_phase, after_parallel = 0, None, False
    for section in sections:
        phase = section.phase if section.tasks else last_phase
        stage += phase is not last_phase
        last_phase = phase
        for task in section.tasks:
            if not task.parent:
                stage += is_marked and not (task.parallel and after_parallel)
                after_parallel = task.parallel
            task.stage = stage

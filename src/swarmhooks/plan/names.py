"""What a plan's path says about it."""

import re

_SHARED_NAMES = ("tasks", "plan", "task_plan", "execplan", "exec_plan", "prd", "fix_plan", "todo")
_DATE = re.compile(r"(?<!\d)(20\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?([0-3]\d)(?:[-_T]?(\d{6}|\d{4}))?(?!\d)")
_NUMBER = re.compile(r"(?:(?:exec)?plan|ep)?[-_]?(\d{1,6})[a-z]?(?:[-_ ]|$)", re.IGNORECASE)
_HASH = re.compile(r"[-_](?=[a-f]*\d)[\da-f]{8}$")
_SAMPLE_WORDS = frozenset({"template", "templates", "example", "examples", "sample", "samples"})
_FILLER_WORDS = frozenset("plan plans exec execplan task tasks feature spec name yyyy mm dd md json".split())


def plan_name(path: str) -> str:
    """The file's name, or its folder's where all plans' files are called the same."""
    *folders, file = path.split("/")
    stem = file.removesuffix(".md").removesuffix(".json").removesuffix(".plan")
    return folders[-1] if folders and stem.lower() in _SHARED_NAMES else stem


def date_in(name: str) -> str:
    """A date, or else a leading number, as digits that sort by age."""
    if date := _DATE.search(name):
        return "".join(date.groups(""))
    number = _NUMBER.match(name)
    return number[1].zfill(8) if number else ""


def slug(name: str) -> str:
    """The words of a name, without its date or hash."""
    return "-".join(re.findall(r"[^\W_]+", _DATE.sub("", _HASH.sub("", name.casefold()))))


def is_template(path: str) -> bool:
    """`TEMPLATE.md` and `000-plan-template/` are templates. `2026-03-01-email-template.md` is a plan."""
    parts = [set(re.findall(r"[^\W\d_]+", part.casefold())) for part in path.split("/")]
    is_guide = parts[-1] - {"md"} in ({"readme"}, {"index"}, {"plans"}, {"agents"})
    return is_guide or any(
        words & _SAMPLE_WORDS and words <= _SAMPLE_WORDS | _FILLER_WORDS for words in parts
    )

"""The settings that the core reads. A field's `metadata` holds its pydantic constraints."""

from dataclasses import field
from typing import Any, Literal, TypeVar, cast

from swarmhooks.core.feature import Section
from swarmhooks.values import light_dataclass

T = TypeVar("T")

DEFAULT_PLAN = ".swarm/plan.md"
NOTES_PATH = ".swarm/context.md"
MIN_BUDGET = 100
MAX_BUDGET = 50_000
# To .gitignore, whose syntax this is, a leading ! or # and a final backslash would match nothing.
GLOB = {"pattern": r"^[^!#\s](.*[^\\])?$"}


@light_dataclass
class PlanConfig:
    path: str = field(default=DEFAULT_PLAN, metadata={"min_length": 1})
    lookahead_tasks: int = field(default=3, metadata={"ge": 0, "le": 50})
    lead: Literal["worked-on", "always"] = "worked-on"


@light_dataclass
class ContextConfig:
    max_injection_tokens: int = field(default=4000, metadata={"ge": MIN_BUDGET, "le": MAX_BUDGET})


@light_dataclass
class Config:
    disable: tuple[str, ...] = ()
    """Names of hooks and ids of rules."""
    roles: dict[str, str] = field(default_factory=dict)
    """Agent name to role."""
    models: dict[str, str] = field(default_factory=dict)
    """Role to model."""
    plan: PlanConfig = PlanConfig()
    context: ContextConfig = ContextConfig()
    sections: dict[str, Any] = field(default_factory=dict)
    """The features' settings, by name."""

    def __getitem__(self, section: Section[T]) -> T:
        return cast(T, self.sections.get(section.name) or section.kind())

    # The core and the hosts must heed these few of the features' settings, whether or not those run.

    @property
    def fails_closed(self) -> bool:
        """Whether a call that could not be judged is denied."""
        return getattr(self.sections.get("guard"), "on_error", None) == "deny"

    @property
    def lifting_variables(self) -> list[str]:
        """The environment variables that a decision may depend on."""
        return getattr(self.sections.get("guard"), "variables", [])

    @property
    def unreadable(self) -> list[str]:
        """Globs of the files that no agent may read."""
        return getattr(self.sections.get("guard"), "unreadable", [])

    @property
    def check_commands(self) -> tuple[str, ...]:
        """The words that begin the project's own checks."""
        return getattr(self.sections.get("checks"), "commands", ())

    @property
    def unjudged(self) -> tuple[str, ...]:
        """Globs of the files that no edit rule looks at."""
        return getattr(self.sections.get("slop"), "exempt", ())

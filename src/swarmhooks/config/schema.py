"""Every setting, by section. A field's `metadata` holds its pydantic constraints."""

from dataclasses import field

from swarmhooks.config.dark_matter import DarkMatterConfig
from swarmhooks.config.declared import DeclaredConfig
from swarmhooks.config.evidence import EvidenceConfig
from swarmhooks.config.guard import (
    AdversarialConfig,
    DelegationConfig,
    GuardConfig,
    LintCommand,
    PressureConfig,
)
from swarmhooks.config.lessons import LessonsConfig
from swarmhooks.config.slop import SlopConfig
from swarmhooks.values import light_dataclass

DEFAULT_PLAN = ".swarm/plan.md"
NOTES_PATH = ".swarm/context.md"
MIN_BUDGET = 100
MAX_BUDGET = 50_000


@light_dataclass
class PlanConfig:
    path: str = field(default=DEFAULT_PLAN, metadata={"min_length": 1})
    lookahead_tasks: int = field(default=3, metadata={"ge": 0, "le": 50})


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
    slop: SlopConfig = field(default_factory=SlopConfig)
    dark_matter: DarkMatterConfig = field(default_factory=DarkMatterConfig)
    lessons: LessonsConfig = field(default_factory=LessonsConfig)
    guard: GuardConfig = field(default_factory=GuardConfig)
    adversarial: AdversarialConfig = field(default_factory=AdversarialConfig)
    delegation: DelegationConfig = field(default_factory=DelegationConfig)
    pressure: PressureConfig = field(default_factory=PressureConfig)
    lint: tuple[LintCommand, ...] = ()
    declared: DeclaredConfig = field(default_factory=DeclaredConfig)
    evidence: EvidenceConfig = field(default_factory=EvidenceConfig)

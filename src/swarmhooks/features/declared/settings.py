"""Settings of declared hooks. All are the user's: a project's count only once it is trusted."""

from dataclasses import field

from swarmhooks.core.feature import Section
from swarmhooks.values import light_dataclass

MAX_CHAIN_SECONDS = 25
"""A host's hook process gives up on the whole event after 28."""


@light_dataclass
class ModelConfig:
    """An OpenAI-compatible endpoint, for `prompt` and `agent` handlers."""

    url: str | None = field(default=None, metadata={"pattern": r"^https?://[^\s/]+\S*$"})
    name: str | None = None
    key_env: str | None = None


@light_dataclass
class AgentConfig:
    system: str = ""
    model: str | None = None
    temperature: float | None = field(default=None, metadata={"ge": 0, "le": 2})


@light_dataclass
class DeclaredConfig:
    timeout: float = field(default=10, metadata={"gt": 0, "le": MAX_CHAIN_SECONDS})
    """For a handler that sets none."""
    chain_timeout: float = field(default=20, metadata={"gt": 0, "le": MAX_CHAIN_SECONDS})
    model: ModelConfig = ModelConfig()
    agents: dict[str, AgentConfig] = field(default_factory=dict)


DECLARED = Section("declared", DeclaredConfig, needs_trust=True)

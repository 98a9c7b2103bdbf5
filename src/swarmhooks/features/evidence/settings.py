"""Settings of the evidence log. All are the user's: a project's count only once it is trusted."""

from dataclasses import field
from typing import Literal

from swarmhooks.core.feature import Section
from swarmhooks.values import light_dataclass

_URL = {"pattern": r"^https?://[^\s/]+\S*$"}


@light_dataclass
class BusConfig:
    url: str | None = field(default=None, metadata=_URL)
    token_env: str = "HOOKBUS_TOKEN"
    timeout: float = field(default=5.0, metadata={"gt": 0, "le": 20})
    fail_mode: Literal["fail_closed", "fail_open"] = "fail_closed"


@light_dataclass
class OtlpConfig:
    url: str | None = field(default=None, metadata=_URL)


@light_dataclass
class ContractConfig:
    public_keys: tuple[str, ...] = ()
    required: bool = False


@light_dataclass
class EvidenceConfig:
    max_megabytes: int = field(default=64, metadata={"ge": 1, "le": 100_000})
    bus: BusConfig = BusConfig()
    otlp: OtlpConfig = OtlpConfig()
    contract: ContractConfig = ContractConfig()


EVIDENCE = Section("evidence", EvidenceConfig, needs_trust=True)

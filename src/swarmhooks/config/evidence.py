"""Settings of the evidence log. All are the user's: a project's count only once it is trusted."""

from dataclasses import dataclass, field
from typing import Literal

_URL = {"pattern": r"^https?://[^\s/]+\S*$"}


@dataclass(frozen=True)
class BusConfig:
    url: str | None = field(default=None, metadata=_URL)
    token_env: str = "HOOKBUS_TOKEN"
    timeout: float = field(default=5.0, metadata={"gt": 0, "le": 20})
    fail_mode: Literal["fail_closed", "fail_open"] = "fail_closed"


@dataclass(frozen=True)
class OtlpConfig:
    url: str | None = field(default=None, metadata=_URL)


@dataclass(frozen=True)
class ContractConfig:
    public_keys: tuple[str, ...] = ()
    required: bool = False


@dataclass(frozen=True)
class EvidenceConfig:
    max_megabytes: int = field(default=64, metadata={"ge": 1, "le": 100_000})
    bus: BusConfig = BusConfig()
    otlp: OtlpConfig = OtlpConfig()
    contract: ContractConfig = ContractConfig()

"""Settings of the evidence log."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EvidenceConfig:
    pass

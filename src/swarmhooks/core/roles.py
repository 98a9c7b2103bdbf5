"""From a host's agent name to a role."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

LEAD = "architect"
_ROLES = """
    architect coder reviewer test_engineer explorer sme researcher docs docs_design designer skill_improver
    spec_writer critic critic_oversight critic_sounding_board critic_drift_verifier
    critic_hallucination_verifier critic_architecture_supervisor curator_init curator_phase curator_postmortem
    curator_consolidation council_generalist council_skeptic council_domain_expert
"""
_SYNONYMS = {
    LEAD: "build plan planner orchestrator",
    "coder": "general general_purpose generalist worker default task developer implementer",
    "reviewer": "review code_review",
    "test_engineer": "tester test tests qa test_runner test_writer",
    "explorer": "explore codebase_investigator",
}
_BY_NAME = {role: role for role in _ROLES.split()} | {
    name: role for role, names in _SYNONYMS.items() for name in names.split()
}


def role_of(agent: str | None, mapping: Mapping[str, str] | None = None) -> str:
    """The configured role, else the known role that ends the name, else the name itself."""
    name = _plain(agent or "")
    for known, role in (mapping or {}).items():
        if _plain(known) == name:
            return _known_role(_plain(role))
    return _known_role(name) or LEAD


def shown_role(role: str, team: Iterable[str]) -> str:
    """For people. An agent leads only where the `team` has other roles."""
    return "agent" if role == LEAD and all(other == LEAD for other in team) else role


def is_known_role(role: str) -> bool:
    return role in _BY_NAME


@lru_cache(maxsize=512)
def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name[:200].casefold()).strip("_")


@lru_cache(maxsize=512)
def _known_role(name: str) -> str:
    words = name.removesuffix("_agent").split("_")
    endings = ("_".join(words[start:]) for start in range(len(words)))
    return next((_BY_NAME[ending] for ending in endings if ending in _BY_NAME), name)

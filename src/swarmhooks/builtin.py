"""The features. Within a phase their hooks run, and their text is read, in this order."""

from importlib import import_module

from swarmhooks.core import manifest

_NAMES = (
    "guard",
    "brief",
    "lessons",
    "team",
    "languages",
    "checks",
    "slop",
    "lint",
    "coupling",
    "declared",
    "evidence",
)
FEATURES = (manifest.FEATURE, *(import_module(f"swarmhooks.features.{name}").FEATURE for name in _NAMES))

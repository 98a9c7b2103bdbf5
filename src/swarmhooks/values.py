"""Dataclasses that are cheap to define, for the modules that every hook process imports.

A frozen dataclass compiles six methods at import, which came to a third of a hook's time without the resident
process. These compile only `__init__`. The type checker, not the runtime, keeps them unchanged.
"""

from dataclasses import dataclass, field
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def light_dataclass(cls: type[T]) -> type[T]:
    cls.__doc__ = cls.__doc__ or cls.__name__  # Otherwise dataclass makes one up from the signature, slowly.
    for name, method in (("__eq__", _equal), ("__hash__", _hash), ("__repr__", _describe)):
        setattr(cls, name, method)
    return dataclass(cls, eq=False, repr=False)


def _fields(instance: Any) -> dict[str, Any]:
    return {name: getattr(instance, name) for name in instance.__dataclass_fields__}


def _equal(one: Any, other: Any) -> bool:
    return one is other or (type(one) is type(other) and _fields(one) == _fields(other))


def _hash(instance: Any) -> int:
    return hash(tuple(_fields(instance).values()))


def _describe(instance: Any) -> str:
    fields = ", ".join(f"{name}={one!r}" for name, one in _fields(instance).items())
    return f"{type(instance).__name__}({fields})"

"""The error for bad input, and the checks of plain arguments that raise it."""

from collections.abc import Collection
from numbers import Real


class InputError(ValueError):
    """The ratings or an argument cannot be used. The message names the cause and a remedy."""


def number(name: str, value: object, low: float, high: float, *, ends: bool = True) -> float:
    """`value` as a float from `low` to `high`, or strictly between them if not `ends`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        x = float(value)
        if low < x < high or (ends and x in (low, high)):
            return x
    span = f"from {low:g} to {high:g}" if ends else f"above {low:g} and below {high:g}"
    raise InputError(f"{name} must be a number {span}, not {_shown(value)}.")


def whole(name: str, value: object, low: int, high: int) -> int:
    """`value` as an int from `low` to `high`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        x = float(value)
        if low <= x <= high and x.is_integer():
            return int(x)
    raise InputError(
        f"{name} must be a whole number from {low:,} to {high:,}, not {_shown(value)}."
    )


def choice(name: str, value: object, options: Collection[str]) -> str:
    """`value`, in any letter case, as one of the lower-case `options`."""
    if isinstance(value, str) and (word := value.strip().lower()) in options:
        return word
    raise InputError(f"Unknown {name} {value!r}. Choose one of: {', '.join(options)}.")


def _shown(value: object) -> str:
    return str(value) if isinstance(value, Real) else repr(value)

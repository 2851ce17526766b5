"""The error for bad input, and the checks of plain arguments that raise it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, TypeVar, cast

from grasscard.core.terms import DIRECTION_MARKS, option

Word = TypeVar("Word", bound=str)


@dataclass(frozen=True)
class Remedy:
    """An `option` that would settle an error, and the `advice` to use it, with {} for its name.

    `value` is the one to suggest. `candidates` are all that it might take, each with the number
    of cells that hold it (a label) or None (a column, a sheet).
    """

    advice: str
    option: str
    value: Any = None
    candidates: Mapping[str, int | None] = field(default_factory=dict)

    @classmethod
    def among(cls, advice: str, option: str, candidates: Iterable[str]) -> "Remedy":
        """A choice among names, or among labels with their counts, the commonest first."""
        if not isinstance(candidates, Mapping):
            return cls(advice, option, None, dict.fromkeys(candidates))
        ordered = sorted(candidates.items(), key=lambda label: (-label[1], label[0]))
        return cls(advice, option, None, dict(ordered))

    def __str__(self) -> str:
        before, _, after = self.advice.rpartition("{}")
        return before + option(self.option, self.value) + after


class InputError(ValueError):
    """The ratings or an argument cannot be used. The message names the cause and any remedies.

    Parameters
    ----------
    cause : str
        What is wrong, and where.
    *remedies : Remedy
        The options that could settle it, the likeliest first. Each is worded when the error is
        shown: as a keyword in Python, a flag in the command, or a control on the page.

    Attributes
    ----------
    option : str or None
        The keyword of the first remedy.
    candidates : mapping
        The values that it might take, each with its number of cells if it is a label.

    Examples
    --------
    >>> str(InputError("Two columns could be ids.", Remedy("Pass {}.", "subject", "case")))
    "Two columns could be ids. Pass subject='case'."
    """

    def __init__(self, cause: str, *remedies: Remedy) -> None:
        super().__init__(cause, *remedies)
        self.cause, self.remedies = cause, remedies
        self.option = remedies[0].option if remedies else None
        self.candidates = remedies[0].candidates if remedies else {}

    def __str__(self) -> str:
        return DIRECTION_MARKS.sub("", " ".join([self.cause, *map(str, self.remedies)]))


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


def choice(name: str, value: object, options: Collection[Word]) -> Word:
    """`value`, in any letter case, as one of the lower-case `options`."""
    if isinstance(value, str) and (word := value.strip().lower()) in options:
        return cast(Word, word)
    raise InputError(f"Unknown {name} {value!r}. Choose one of: {', '.join(options)}.")


def _shown(value: object) -> str:
    return str(value) if isinstance(value, Real) else repr(value)

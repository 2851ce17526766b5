"""What a caller may say about the input, and the refusal that asks them to say more."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypedDict

from grasscard.core.errors import InputError
from grasscard.io.cells import text_of

Name = str | int


class ReadOptions(TypedDict, total=False):
    """The options of `read_ratings`."""

    subject: Name | Iterable[Name] | None
    rater: Name | None
    rating: Name | None
    columns: Name | Iterable[Name] | None
    count: Name | None
    gold: Any
    gold_positive: Any
    positive: Any
    negative: Any
    missing: Any
    sheet: Name | None
    transpose: bool | None
    encoding: str | None


@dataclass(frozen=True)
class Upload:
    """A file held in memory. Its name serves in messages, and to name its rater."""

    name: str
    data: bytes = field(repr=False)


class UnsettledError(InputError):
    """The input can be read in more than one way, and `option` says which.

    `candidates` are values that the option might take, each with the number of cells that hold
    it (a label, the commonest first) or None (a column, a sheet).
    """

    def __init__(
        self, message: str, option: str = "", candidates: Mapping[str, int] | Iterable[str] = ()
    ) -> None:
        super().__init__(message)
        self.option = option
        self.candidates: dict[str, int | None] = (
            dict(sorted(candidates.items(), key=lambda label: (-label[1], label[0])))
            if isinstance(candidates, Mapping)
            else dict.fromkeys(candidates)
        )
        self.add_note(f"In Python, each --option is a keyword argument, such as {option}=...")


class NoRatingsError(UnsettledError):
    """A table does not hold the ratings of two raters."""


@dataclass(frozen=True)
class Options:
    """The options in one form. An empty `subject` or `rater` says that there is no such column."""

    subject: Name | Iterable[Name] | None = None
    rater: Name | None = None
    rating: Name | None = None
    columns: Name | Iterable[Name] | None = None
    count: Name | None = None
    gold: Any = None
    gold_positive: tuple[str, ...] = ()
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    sheet: Name | None = None
    transpose: bool | None = None
    encoding: str | None = None
    by: Name | None = None
    occasion: Name | None = None

    @classmethod
    def given(cls, options: Mapping[str, Any]) -> "Options":
        """Check and tidy what a caller passed."""
        known = {name: value for name, value in options.items() if value is not None}
        if unknown := sorted(options.keys() - cls.__annotations__.keys()):
            raise TypeError(f"Unexpected keyword argument {unknown[0]!r}.")
        for name in known.keys() & {"positive", "negative", "missing", "gold_positive"}:
            known[name] = tuple(map(text_of, several(known[name])))
        for name in known.keys() & {"subject", "columns"}:
            known[name] = tuple(several(known[name])) or None
        try:
            "".encode(known.get("encoding", "utf-8"))
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"Unknown --encoding {known['encoding']!r}. Try utf-8, cp1252 or shift_jis."
            ) from None
        return cls(**known)


def several(value: Any) -> list[Any]:
    """One value or many, as a list."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]

"""What every result shares: strict JSON, printing, notebook display and notes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from grasscard.core.codes import Code

if TYPE_CHECKING:
    import pandas as pd


def plain(value: Any) -> Any:
    """`value` as strict JSON data. An undefined number becomes None."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, (np.generic, np.ndarray)):
        return plain(value.tolist())
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if is_dataclass(value):
        return public_fields(value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value]


def public_fields(record: Any) -> dict[str, Any]:
    """The dataclass's fields as JSON data, less those whose name starts with an underscore."""
    return {n: plain(getattr(record, n)) for n in record.__dataclass_fields__ if n[0] != "_"}


def defined(value: Any) -> float | None:
    """A number from the numeric core, where NaN means undefined, as results hold it."""
    return float(value) if math.isfinite(value) else None


@dataclass(frozen=True)
class Note:
    """Something the reader should know. Programs test `code`; people read `message`."""

    code: Code
    fields: Mapping[str, Any] = field(default_factory=dict)

    @property
    def message(self) -> str:
        from grasscard.views.notes import message

        return message(self)

    def to_dict(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message}

    def __str__(self) -> str:
        return self.message


class Result:
    """Base of the public results, each a `@dataclass(frozen=True, repr=False)`."""

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data, unrounded."""
        return public_fields(self)

    def __repr__(self) -> str:
        from grasscard.views.display import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from grasscard.views.display import as_html

        return as_html(self)


class Tabular(Result):
    """A result that is also a table."""

    def to_frame(self) -> "pd.DataFrame":
        """The result as a pandas frame."""
        from grasscard.views.display import as_frame

        return as_frame(self)

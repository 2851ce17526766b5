"""The raters of long data: one name for each, in any letter case, and who is not a rater."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np

from grasscard.core.arrays import Ints
from grasscard.io import limits
from grasscard.io.cells import natural, quoted, quoted_list, text_of
from grasscard.io.names import Role, in_doubt, role
from grasscard.io.options import Name, UnsettledError

NOBODY, ASIDE, GOLD = -1, -2, -3


def spellings(texts: Iterable[str]) -> dict[str, str]:
    """One spelling for each name, by its lower-case form: Ann before ann, and ann before ANN."""
    best: dict[str, str] = {}
    for text in texts:
        rivals = (text, best.get(text.casefold(), text))
        best[text.casefold()] = min(rivals, key=lambda t: (t.isupper(), t.islower(), t))
    return best


@dataclass(frozen=True)
class Roster:
    """`names` in the order shown; `aside` and `gold` are in the rater column but are no raters."""

    names: dict[str, str]
    aside: tuple[str, ...]
    gold: str | None

    @classmethod
    def of(
        cls, texts: Sequence[str], wanted: Sequence[Name] | None, gold: object, layout: str = ""
    ) -> "Roster":
        """A name in doubt is asked about in long data, where --columns can answer, or else kept."""
        limits.check(len(texts), limits.RATERS, "raters", "Is that the rater column?")
        found = spellings(filter(None, texts))
        truth = found.pop(text_of(gold).casefold(), None) if isinstance(gold, str) else None
        kept = {key for key, name in found.items() if role(name) not in (Role.TRUTH, Role.SUMMARY)}
        sure = [found[key] for key in kept]
        doubtful = [key for key in found if key not in kept and in_doubt(found[key], sure)]
        kept.update(doubtful)
        if doubtful and wanted is None and layout == "long":
            raise UnsettledError(
                f"Is {quoted(min(found[key] for key in doubtful))} a rater, or a truth or summary? "
                "Pass --columns '*' if it is a rater. If not, name the raters with --columns.",
                "columns",
                sorted(found.values(), key=natural),
            )
        if wanted is not None:
            kept = {key for name in wanted for key in _picked(found, kept, text_of(name))}
        order = list(found) if layout == "transposed" else sorted(found, key=natural)
        names = {key: found[key] for key in order if key in kept}
        return cls(names, tuple(found[key] for key in order if key not in kept), truth)

    @cached_property
    def rank(self) -> dict[str, int]:
        return {key: i for i, key in enumerate(self.names)}

    def seats(self, texts: Sequence[str]) -> tuple[Ints, list[str]]:
        """The number of each text among the raters that these texts name, and those raters."""
        keys = [text.casefold() for text in texts]
        present = sorted(self.names.keys() & keys, key=self.rank.__getitem__)
        seat = {"": NOBODY, **{key: i for i, key in enumerate(present)}}
        if self.gold is not None:
            seat[self.gold.casefold()] = GOLD
        kind = np.int8 if len(present) < 128 else np.int32
        return np.array([seat.get(key, ASIDE) for key in keys], kind), [
            self.names[k] for k in present
        ]


def _picked(found: dict[str, str], plain: set[str], pattern: str) -> list[str]:
    if pattern.casefold() in found:
        return [pattern.casefold()]
    matches = [key for key in found if fnmatchcase(key, pattern.casefold())]
    if not matches:
        raise UnsettledError(
            f"--columns {quoted(pattern)} is not a rater. The raters are "
            f"{quoted_list(found.values())}.",
            "columns",
            found.values(),
        )
    return [key for key in matches if key in plain] or matches

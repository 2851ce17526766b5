"""A plan says which part each column plays. A survey is what is known while making one."""

from collections.abc import Sequence
from dataclasses import dataclass

from grasscard.core.errors import InputError
from grasscard.io.cells import quoted, quoted_list
from grasscard.io.names import Role, role
from grasscard.io.options import Options, UnsettledError
from grasscard.io.rated import only_labels
from grasscard.io.table import Source

ID_ROLES = (Role.SUBJECT, Role.ID, None, Role.SERIAL)  # the likeliest first
FEW_VALUES = 24  # in a column of labels, with their spellings and blanks


@dataclass(frozen=True)
class Plan:
    """Columns by position. Long data has one column of `ratings`; other layouts have several."""

    layout: str = "wide"
    ratings: tuple[int, ...] = ()
    subject: tuple[int, ...] = ()
    rater: int | None = None
    count: int | None = None
    gold: int | None = None
    by: int | None = None
    occasion: int | None = None

    @property
    def used(self) -> list[int]:
        single = (self.rater, self.count, self.gold, self.by, self.occasion)
        return [*self.ratings, *self.subject, *(j for j in single if j is not None)]

    @property
    def who(self) -> int | None:
        """The column of long data whose values are compared: raters, or one rater's occasions."""
        return self.rater if self.occasion is None else self.occasion


class Survey:
    """A table's columns: those that the options name (`given`), and those still `free`.

    A table that is not `alone` is joined to others, and may hold a single rater.
    """

    def __init__(self, table: Source, options: Options, alone: bool) -> None:
        self.table, self.options, self.alone = table, options, alone
        self.free = list(range(len(table.names)))
        self.given = Plan(
            ratings=() if (rating := self._named("rating")) is None else (rating,),
            subject=tuple(table.find(n, "subject") for n in table.split(options.subject or ())),
            rater=self._named("rater"),
            count=self._named("count"),
            gold=self._named("gold") if table.has(options.gold) else None,
            by=self._named("by"),
            occasion=self._named("occasion"),
        )
        self.claim(self.given.used)
        self.roles = _roles(table)

    def _named(self, option: str) -> int | None:
        name = getattr(self.options, option)
        return None if name in (None, "") else self.table.find(name, option)

    def claim(self, columns: Sequence[int]) -> None:
        free = set(self.free)
        for j in columns:
            if j not in free:
                name = quoted(self.table.names[j])
                raise InputError(f"Column {name} is given to two options. It can play one part.")
            free.remove(j)
        self.free = sorted(free)

    def of(self, *roles: Role | None) -> list[int]:
        return [j for j in self.free if self.roles[j] in roles]

    def names(self, columns: Sequence[int]) -> list[str]:
        return [self.table.names[j] for j in columns]

    def distinct(self, column: int) -> int:
        return self.table.profile(column).distinct

    def repeats(self, column: int) -> bool:
        return self.distinct(column) < self.table.profile(column).filled

    def varied(self, column: int) -> bool:
        """Whether most of the column's cells are unlike the others."""
        return 2 * self.distinct(column) > self.table.profile(column).filled

    def pure(self, column: int) -> bool:
        return only_labels(self.table, column, self.options)

    def narrow(self, columns: Sequence[int]) -> list[int]:
        """Those of a few repeated values. Free text shows in its first rows, and is not counted."""
        tops = zip(columns, self.table.top(columns) if columns else [], strict=True)
        few = [j for j, cells in tops if len(cells.values) <= FEW_VALUES]
        return [j for j in few if self.distinct(j) <= FEW_VALUES and self.repeats(j)]

    def who(self) -> list[int]:
        """The columns that may hold raters' names."""
        return [j for j in self.of(Role.RATER) if self.distinct(j) and not self.pure(j)]

    def ask(self, option: str, candidates: Sequence[int], lead: str) -> UnsettledError:
        names = self.names(candidates or self.free)
        choice = f": one of {quoted_list(names)}" if names else ""
        if not self.table.named:
            choice = ", by its number"
        message = f"{lead} Name the {option} column{self.table.inside} with --{option}{choice}."
        return UnsettledError(message, option, names)


def _roles(table: Source) -> list[Role | None]:
    if not table.named:
        return [Role.ID if name == "id" else None for name in table.names]
    lettered = "m" in table.names or sum(len(n) == 1 and n.isupper() for n in table.names) > 1
    return [None if lettered and name in ("n", "N") else role(name) for name in table.names]

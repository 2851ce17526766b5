"""The part that each column plays, from the options, the names and the distinct values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from grasscard.errors import InputError
from grasscard.reading import labels, wide
from grasscard.reading.cells import quoted, quoted_list
from grasscard.reading.crosstab import Crosstab
from grasscard.reading.names import Role, like_a_rater, role, words
from grasscard.reading.options import NoRatingsError, Options, UnsettledError
from grasscard.reading.table import Source, Table

_SURE_RATINGS = {"rating", "verdict", "judgment", "judgement", "vote", "annotation", "choice"}
_ID_ROLES = (Role.SUBJECT, Role.ID, None, Role.SERIAL)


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


def make_plan(table: Source, options: Options, *, alone: bool = True) -> Plan:
    """Settle the layout. A table that is not `alone` may hold a single rater."""
    if isinstance(table, Crosstab):
        return Plan("table", (0, 1), count=2)
    return _Planner(table, options, alone).plan()


class _Planner:
    def __init__(self, table: Source, options: Options, alone: bool) -> None:
        self.table, self.options, self.alone = table, options, alone
        self.given = Plan(
            ratings=() if (rating := self._named("rating")) is None else (rating,),
            subject=tuple(table.find(n, "subject") for n in table.split(options.subject or ())),
            rater=self._named("rater"),
            count=self._named("count"),
            gold=self._named("gold") if table.has(options.gold) else None,
            by=self._named("by"),
            occasion=self._named("occasion"),
        )
        self._check_single_use(self.given)
        self.free = [j for j in range(len(table.names)) if j not in self.given.used]
        self.roles = [role(name) if table.named else None for name in table.names]
        if not table.named and table.names[0] == "id":
            self.roles[0] = Role.ID
        if sum(len(name) == 1 and name.isalpha() for name in table.names) > 1:  # initials
            self.roles = [
                r if len(n) != 1 else None for r, n in zip(self.roles, table.names, strict=True)
            ]

    def plan(self) -> Plan:
        options, given = self.options, self.given
        said_long = given.ratings or given.rater is not None or given.occasion is not None
        if options.transpose:
            return self._wide(self._raters(), "transposed")
        if said_long and (self.alone or options.columns is None):
            return self._long()
        if options.columns is not None or given.count is not None:
            named_long = given.count is None and self._of(Role.RATER) and self._of(Role.RATING)
            if named_long and not all(
                self.table.has(n) or self.table.matching(n)
                for n in self.table.split(options.columns)
            ):
                return self._long()
            return self._wide(self._raters())
        raters = self._raters()
        return self._long() if self._is_long(raters) else self._wide(raters)

    def _named(self, option: str) -> int | None:
        name = getattr(self.options, option)
        return None if name in (None, "") else self.table.find(name, option)

    def _check_single_use(self, plan: Plan) -> None:
        used = plan.used
        if len(set(used)) < len(used):
            twice = next(j for j in used if used.count(j) > 1)
            raise InputError(
                f"Column {quoted(self.table.names[twice])} is given two parts to play."
            )

    def _of(self, *roles: Role | None) -> list[int]:
        return [j for j in self.free if self.roles[j] in roles]

    def _names(self, columns: Sequence[int]) -> list[str]:
        return [self.table.names[j] for j in columns]

    def _pure(self, column: int) -> bool:
        return wide.only_labels(self.table, column, self.options)

    def _repeats(self, column: int) -> bool:
        profile = self.table.profile(column)
        return profile.distinct < profile.filled

    def _ask(self, option: str, candidates: Sequence[int], lead: str = "") -> UnsettledError:
        names = self._names(candidates or self.free)
        hint = "" if self.table.named else " Columns without a header go by number, from 1."
        return UnsettledError(
            f"{lead}Name the {option} column{self.table.inside} with --{option}: one of "
            f"{quoted_list(names)}.{hint}",
            option,
            names,
        )

    def _raters(self) -> list[int]:
        if self.options.columns is not None:
            return wide.picked(self.table, self.free, self.options)
        candidates = self._of(None, Role.RATER)
        if not self.table.named:
            return candidates
        nameless = [
            j
            for j in self._of(Role.SERIAL)
            if j and words(self.table.names[j])[:1] in ((), ("unnamed",))
        ]
        found = wide.rating_columns(self.table, sorted(candidates + nameless), self.options)
        if "" in self.options.negative:  # a rater who ticked nothing
            found = sorted(
                found
                + [j for j in candidates if not self.table.profile(j).filled and j not in found]
            )
        return found

    def _who(self) -> list[int]:
        """The columns that may hold raters' names."""
        return [
            j for j in self._of(Role.RATER) if self.table.profile(j).filled and not self._pure(j)
        ]

    def _is_long(self, raters: list[int]) -> bool:
        if not self.table.named:
            plain = [j for j in self.free if self._pure(j)]
            return (
                len(self.free) == 3
                and plain == self.free[2:]
                and self.table.profile(0).distinct > 2
            )
        who = self._who()
        others = [j for j in raters if j not in who]
        if len(others) > 1 and (not who or all(map(like_a_rater, self._names(others)))):
            return False
        if self._of(Role.RATING) and (len(raters) < 2 or not others) and len(who) < 2:
            if who or self._of(Role.RATER) or not self.alone or self.options.rater == "":
                return True
        if not self.alone and len(raters) < 2:
            return True
        ids = self.given.subject or [j for j in self._of(*_ID_ROLES) if j not in raters]
        profiles = [self.table.profile(j) for j in ids]
        if who or (self._of(Role.RATING) and len(raters) < 2):
            return any(1 < p.distinct < p.filled for p in profiles) and not self._has_own_id(
                ids, len(others)
            )
        return len(raters) < 2 and any(3 * p.distinct <= 2 * p.filled for p in profiles[:1])

    def _has_own_id(self, ids: Sequence[int], raters: int) -> bool:
        """Whether several rating columns go with one row a subject."""
        named = [j for j in ids if self.roles[j] is Role.SUBJECT] or list(ids[:1])
        return raters > 1 and not all(map(self._repeats, named))

    def _long(self) -> Plan:
        plan = replace(self.given, layout="long")
        if plan.count is not None:
            raise InputError("--count goes with one row a pattern and one column a rater.")
        if plan.rater is None and self.options.rater is None:
            plan = replace(plan, rater=self._rater_column())
        self.free = [j for j in self.free if j != plan.rater]
        plan = replace(plan, ratings=plan.ratings or (self._rating_column(),))
        self.free = [j for j in self.free if j not in plan.ratings]
        plan = replace(plan, subject=plan.subject or (self._long_subject(),))
        unsaid = plan.rater is None and self.options.rater is None and plan.occasion is None
        if unsaid and self.alone:
            rest = [j for j in self._of(None, Role.ID, Role.GROUP) if j not in plan.subject]
            if rest := [j for j in rest if self.table.profile(j).distinct > 1 and self._repeats(j)]:
                raise self._ask(
                    "rater",
                    rest,
                    "There is one rating a row. Pass --rater '' if no column says whose it is. ",
                )
        return plan

    def _rater_column(self) -> int | None:
        found = self._who() or self._of(Role.RATER)
        if len(found) > 1:
            found = [j for j in found if self.table.profile(j).distinct > 1] or found[:1]
        kinds = {(words(self.table.names[j])[0], self.table.profile(j).distinct) for j in found}
        if len(kinds) > 1:
            raise self._ask("rater", found)
        if found and not self.alone and self._pure(found[0]):
            return found[0] if self.given.ratings or self._of(Role.RATING) else None
        return found[-1] if found else None

    def _rating_column(self) -> int:
        named = [j for j in self._of(Role.RATING) if self.table.profile(j).distinct > 0]
        named = [j for j in named if len(wide.spelled(self.table, j, self.options)) <= 12]
        sure = [j for j in named if _SURE_RATINGS.intersection(words(self.table.names[j]))]
        unnamed = self._of(None, Role.RATER)
        pure = [j for j in unnamed if self._pure(j)]
        found = sure or named + pure or wide.rating_columns(self.table, unnamed, self.options)
        found = found or [j for j in unnamed if 0 < self.table.profile(j).distinct <= 3]
        if len(found) != 1:
            raise self._ask("rating", found, "Each row seems to hold one rater's answer. ")
        return found[0]

    def _long_subject(self) -> int:
        for kind in _ID_ROLES:
            found = self._of(kind)
            if len(found) == 1 and (kind is Role.SUBJECT or found == self._of(*_ID_ROLES)):
                return found[0]
            found = [j for j in found if self._repeats(j) or not self.alone]
            found = [j for j in found if self.table.profile(j).distinct > 1]
            if len(found) == 1 or (found and kind is Role.SUBJECT):
                return max(found, key=lambda j: self.table.profile(j).distinct)
            if found:
                raise self._ask("subject", found, "There is one rating a row. ")
        raise self._ask("subject", [], "There is one rating a row. ")

    def _wide(self, raters: list[int], layout: str = "wide") -> Plan:
        table, options = self.table, self.options
        guessed = options.columns is None and table.named
        if guessed and len(raters) < 2 and self.alone:
            raters = wide.rating_columns(table, self._of(None, Role.RATER), options, variety=12)
        if len(raters) < 1 + (self.alone and layout == "wide"):
            raise self._too_few(raters)
        self._check_single_use(replace(self.given, ratings=tuple(raters)))
        names = self._names(raters)
        if len(set(names)) < len(names) and all(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise InputError(f"Two columns are named {quoted(twice)}{table.inside}. Rename one.")
        self.free = sorted(set(self.free).difference(raters))
        plan = replace(self.given, layout=layout, ratings=tuple(raters))
        if layout == "transposed":
            return plan if plan.rater is not None else replace(plan, rater=self._row_names())
        if plan.count is not None:
            plan = replace(plan, layout="counts")
        elif options.subject is None:
            plan = replace(plan, subject=self._wide_subject())
        if table.named and options.transpose is None and options.subject is None:
            wide.check_orientation(table, raters, self._who(), plan.subject)
        if guessed:
            self._check_counts(plan)
            wide.check_raters(table, raters, options)
        return plan

    def _too_few(self, raters: list[int]) -> NoRatingsError:
        found = f"only {quoted_list(self._names(raters))} holds" if raters else "no column holds"
        others = [name for j, name in enumerate(self.table.names) if j not in raters]
        advice = (
            f" Not taken for raters: {quoted_list(others)}. Name the raters' columns with "
            "--columns or, for one rating a row, use --subject, --rater and --rating."
        )
        return NoRatingsError(
            f"Agreement needs at least two raters, but {found} ratings{self.table.inside}."
            + (advice if others else ""),
            "columns",
            self.table.names,
        )

    def _row_names(self) -> int | None:
        """The column that names the raters in rows."""
        if self.given.subject:
            raise InputError("With --transpose the columns are the subjects: leave --subject out.")
        others = [j for j in self._of(Role.ID, None, Role.SERIAL, Role.SUBJECT) if j < 3]
        varied = [
            j for j in others if 2 * self.table.profile(j).distinct > self.table.profile(j).filled
        ]
        return next(
            iter(self._who() or (others[:1] if self.given.by is not None else varied)), None
        )

    def _wide_subject(self) -> tuple[int, ...]:
        """The likeliest id column. One that repeats is still chosen, to be refused by name."""
        ids = self._of(*_ID_ROLES)
        if len(ids) == 1 and words(self.table.names[ids[0]]) in (("id",), ("subject",)):
            return (ids[0],)
        profiles = {j: self.table.profile(j) for j in ids}
        ids = [
            j for j in ids if profiles[j].distinct > 1 and not (self._pure(j) and self._repeats(j))
        ]
        ids = [j for j in ids if self.roles[j] in (Role.SUBJECT, Role.ID) or self._leads(j)]
        ids.sort(key=lambda j: _ID_ROLES.index(self.roles[j]))
        named = [j for j in ids if self.roles[j] is not Role.SERIAL]
        fine = [j for j in named if 2 * profiles[j].distinct > profiles[j].filled]
        best = [j for j in fine if self.roles[j] is self.roles[fine[0]] and profiles[j].unique]
        return tuple((best or fine or named or ids)[:1])

    def _leads(self, column: int) -> bool:
        """Whether a column of no telling name is placed and filled like ids."""
        profile = self.table.profile(column)
        varied = 2 * profile.distinct >= profile.filled or profile.distinct > 20
        return (
            varied
            and column < 2
            and column in self.free[: column + 1]
            and (column == 0 or self.roles[0] in (Role.SERIAL, Role.GROUP) or self.given.by == 0)
        )

    def _check_counts(self, plan: Plan) -> None:
        """Rows that stand for many subjects must not be counted once each."""
        if plan.count is not None:
            return
        suspects = self._of(Role.COUNT)
        if not suspects and _each_pattern_once(self.table, plan):
            after = [j for j in self._of(None, Role.SUMMARY, Role.SERIAL) if j not in plan.subject]
            suspects = (
                after if not plan.subject or len(self.table.names) - len(plan.ratings) < 2 else []
            )
        for j in suspects:
            numbers = [
                labels.key(text)[:1].isdigit() for text in self.table.profile(j).common if text
            ]
            if numbers and 2 * sum(numbers) > len(numbers):
                name = self.table.names[j]
                raise UnsettledError(
                    f"Column {quoted(name)} looks like a count{self.table.inside}. If each row "
                    f"stands for that many subjects, pass --count {quoted(name)}. If not, name "
                    "the raters' columns with --columns.",
                    "count",
                    [name],
                )


def _each_pattern_once(table: Source, plan: Plan) -> bool:
    if not isinstance(table, Table) or not 2 < len(table) <= 3 ** min(len(plan.ratings), 7):
        return False
    columns = [j for j in (*plan.ratings[:12], plan.by) if j is not None]
    return len(plan.ratings) <= 12 and len(table.key(columns).values) == len(table)

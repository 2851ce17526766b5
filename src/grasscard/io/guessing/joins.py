"""Lists with ids of their own, pasted side by side or in several files, must agree on them."""

from collections.abc import Sequence
from itertools import combinations

from grasscard.core.errors import InputError, Remedy
from grasscard.io.encoding.labels import key
from grasscard.io.guessing.names import role, stem
from grasscard.io.guessing.survey import ID_ROLES, Survey
from grasscard.io.rules import Role
from grasscard.io.tables.table import Schema, Table
from grasscard.io.tables.text import quoted

_MOST_COLUMNS = 12  # of ids and free text; the first ones show how a table was put together


def check_side_by_side(survey: Survey, schema: Schema) -> None:
    """Refuse a second column of ids among the raters, unless it is in the first one's order."""
    if len(schema.subject) != 1:
        return
    table, subject = survey.table, schema.subject[0]
    others = survey.of(*ID_ROLES, survey.roles[subject])[:_MOST_COLUMNS]
    for pair in combinations(sorted({subject, *others}), 2):
        between = sum(pair[0] < rater < pair[1] for rater in schema.ratings)
        if not 0 < between < len(schema.ratings) or not all(map(survey.varied, pair)):
            continue
        name, other = (set(stem(table.names[j])) - {"duplicated", "right"} for j in pair)
        twins = subject in pair and bool(name) and name == other
        shared = table.profile(pair[0]).common.keys() & table.profile(pair[1]).common.keys()
        if not (twins or name & other or shared - {""}):
            continue
        held = table.held(pair)
        first, second = (list(map(key, held.columns[j])) for j in pair)
        alike = not any(map(survey.repeats, pair)) and (
            2 * len(set(first) & set(second) - {""}) > min(map(survey.distinct, pair))
        )
        rows = [row for row, ids in enumerate(zip(first, second, strict=True)) if _differ(*ids)]
        if rows and (twins or alike):
            raise InputError(
                f"Columns {pair[0] + 1} and {pair[1] + 1}{table.inside} both hold ids, but "
                f"{held.place(rows[0], pair[:1])} has {quoted(held.columns[pair[1]][rows[0]])} "
                "beside it. Save each rater's list as a file or sheet of its own, to be joined on "
                "the subject.",
                Remedy("If each row is one subject as it stands, use {}.", "subject", ""),
            )


def check_join(parts: Sequence[tuple[Table, Schema]]) -> None:
    """Files that number their own rows must not be joined on that, beside ids that disagree."""
    (first, schema), *others = parts
    for j, name in enumerate(first.names):
        numeric = all(map(str.isdigit, first.profile(j).common))
        like_ids = role(name) is Role.SUBJECT or (role(name) is None and not numeric)
        if j in schema.used or not (like_ids and schema.subject and first.profile(j).unique):
            continue
        subject = dict(zip(first.columns[j], first.key(schema.subject), strict=True))
        for table, own in others:
            if name not in table.names or not own.subject:
                continue
            rows = zip(table.columns[table.names.index(name)], table.key(own.subject), strict=True)
            pairs = [(key(subject[text]), key(i)) for text, i in rows if text in subject]
            if 2 * len(pairs) > max(len(table), 6) and any(_differ(*pair) for pair in pairs):
                names = [first.names[schema.subject[0]], name]
                raise InputError(
                    f"Columns {quoted(names[0])} and {quoted(name)} pair the files' rows in "
                    "different ways.",
                    Remedy.among(
                        "Name the one that identifies a subject with {}.", "subject", names
                    ),
                )


def _differ(first: str, second: str) -> bool:
    return bool(first and second) and first != second

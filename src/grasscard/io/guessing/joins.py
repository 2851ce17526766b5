"""Lists with ids of their own, side by side, in several files or by rater, must agree on them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations

from grasscard.core.errors import InputError, Remedy
from grasscard.data.ratings import NoRatingsError, Ratings
from grasscard.io import rules
from grasscard.io.encoding.labels import Labels, is_blank, key
from grasscard.io.encoding.roster import Roster, id_keys
from grasscard.io.guessing.names import role, stem
from grasscard.io.guessing.survey import ID_ROLES, Survey
from grasscard.io.rules import Role
from grasscard.io.tables.column import Column
from grasscard.io.tables.table import Schema, Source, Table
from grasscard.io.tables.text import natural, quoted, quoted_list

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


def on_complete_ids(parts: Sequence[tuple[Table, Schema]]) -> list[tuple[Table, Schema]]:
    """The files with other ids, if theirs have blanks and all have a column of ids without."""
    chosen = [table.columns[j] for table, schema in parts for j in schema.subject]
    if len(chosen) != len(parts) or not any(map(_has_blanks, chosen)):
        return list(parts)
    names = [name for name in parts[0][0].names if role(name) in (Role.SUBJECT, Role.ID, None)]
    for name in sorted(names, key=lambda name: ID_ROLES.index(role(name))):
        moved = [
            (table, replace(schema, subject=(j,)))
            for (table, schema), ids in zip(parts, chosen, strict=True)
            if name in table.names
            and ((j := table.names.index(name)) in schema.subject or j not in schema.used)
            and table.profile(j).distinct >= ids.profile.distinct
            and not _has_blanks(table.columns[j])
        ]
        if len(moved) == len(parts):
            return moved
    return list(parts)


def _has_blanks(ids: Column) -> bool:
    return ids.empty >= 0 or any(map(is_blank, ids.profile.common))


def check_join(parts: Sequence[tuple[Table, Schema]]) -> None:
    """Files that number their own rows must not be joined on that, beside ids that disagree."""
    (first, schema), *others = parts
    for j, name in enumerate(first.names):
        numeric = all(map(str.isdigit, first.profile(j).common))
        like_ids = role(name) is Role.SUBJECT or (role(name) is None and not numeric)
        repeated = any(n > 1 and not is_blank(text) for text, n in first.profile(j).common.items())
        if j in schema.used or repeated or not (like_ids and schema.subject):
            continue
        ids = zip(first.columns[j], first.key(schema.subject), strict=True)
        subject = {text: own for text, own in ids if text.casefold() not in rules.BLANKS}
        for table, own in others:
            if name not in table.names or not own.subject:
                continue
            rows = zip(table.columns[table.names.index(name)], table.key(own.subject), strict=True)
            pairs = [
                (subject[text], i) for text, i in rows if text in subject and subject[text] != i
            ]
            shared = sum(text in subject for text in table.columns[table.names.index(name)])
            differ = any(_differ(*id_keys(pair)) for pair in pairs)
            if differ and 2 * shared > max(len(table), 6):
                names = [first.names[schema.subject[0]], name]
                raise InputError(
                    f"Columns {quoted(names[0])} and {quoted(name)} pair the files' rows in "
                    "different ways.",
                    Remedy.among(
                        "Name the one that identifies a subject with {}.", "subject", names
                    ),
                )


def check_matched(
    found: Collection[Ratings | InputError],
    table: Source,
    schema: Schema,
    roster: Roster,
    labels: Labels,
) -> None:
    """Ask about a rater who is in none of the ratings `found`, since no one else has their ids."""
    if schema.rater is None or schema.occasion is not None or len(roster.names) < 2:
        return
    if not all(isinstance(one, Ratings | NoRatingsError) for one in found):
        return
    present = {name for one in found if isinstance(one, Ratings) for name in one.raters}
    lost = [name for name in roster.names.values() if name not in present]
    if not lost or len(roster.names) > rules.FEW_RATERS:
        return
    who, rating = schema.rater, schema.ratings[0]

    def ids_of(names: Collection[str], *, rated: bool) -> list[str]:
        keys = {name.casefold() for name in names}
        rows = table.where(who, {text for text in table.values(who) if text.casefold() in keys})
        if rated:
            rows = rows.where(rating, {t for t in table.values(rating) if labels.code(t) >= 0})
        return rows.head(rules.COMPARED_ROWS, schema.subject).key(schema.subject).values

    for name in lost:
        others = [other for other in roster.names.values() if other != name]
        own, theirs = ids_of([name], rated=True), ids_of(others, rated=False)
        if len(own) >= rules.UNMATCHED_IDS and theirs and set(own).isdisjoint(theirs):
            examples = [quoted_list(sorted(ids, key=natural)[:3]) for ids in (own, theirs)]
            without = Remedy.among("Or name the raters to keep with {}.", "columns", others)
            raise InputError(
                f"The ids of rater {quoted(name)} ({examples[0]}) match no one else's "
                f"({examples[1]}). If they are the same subjects, write them alike.",
                *([without] if len(others) > 1 else []),
            )


def _differ(first: str, second: str) -> bool:
    return bool(first and second) and first != second

"""Lists with ids of their own, pasted side by side or in several files, must agree on them."""

from collections.abc import Sequence
from itertools import combinations

from grasscard.io import labels
from grasscard.io.cells import quoted
from grasscard.io.names import Role, role, stem
from grasscard.io.options import UnsettledError
from grasscard.io.plan import ID_ROLES, Plan, Survey
from grasscard.io.table import Table

_MOST_COLUMNS = 12  # of ids and free text; the first ones show how a table was put together


def check_side_by_side(survey: Survey, plan: Plan) -> None:
    """Refuse a second column of ids among the raters, unless it is in the first one's order."""
    if len(plan.subject) != 1:
        return
    table, subject = survey.table, plan.subject[0]
    others = survey.of(*ID_ROLES, survey.roles[subject])[:_MOST_COLUMNS]
    for pair in combinations(sorted({subject, *others}), 2):
        between = sum(pair[0] < rater < pair[1] for rater in plan.ratings)
        if not 0 < between < len(plan.ratings) or not all(map(survey.varied, pair)):
            continue
        name, other = (set(stem(table.names[j])) - {"duplicated", "right"} for j in pair)
        twins = subject in pair and bool(name) and name == other
        shared = table.profile(pair[0]).common.keys() & table.profile(pair[1]).common.keys()
        if not (twins or name & other or shared - {""}):
            continue
        held = table.held(pair)
        first, second = (list(map(labels.key, held.columns[j])) for j in pair)
        alike = not any(map(survey.repeats, pair)) and (
            2 * len(set(first) & set(second) - {""}) > min(map(survey.distinct, pair))
        )
        rows = [row for row, ids in enumerate(zip(first, second, strict=True)) if _differ(*ids)]
        if rows and (twins or alike):
            raise UnsettledError(
                f"Columns {pair[0] + 1} and {pair[1] + 1}{table.inside} both hold ids, but "
                f"{held.place(rows[0], pair[:1])} has {quoted(held.columns[pair[1]][rows[0]])} "
                "beside it. Save each rater's list as a file or sheet of its own, to be joined on "
                "the subject. If each row is one subject as it stands, pass --subject ''.",
                "subject",
            )


def check_join(parts: Sequence[tuple[Table, Plan]]) -> None:
    """Files that number their own rows must not be joined on that, beside ids that disagree."""
    (first, plan), *others = parts
    for j, name in enumerate(first.names):
        numeric = all(map(str.isdigit, first.profile(j).common))
        like_ids = role(name) is Role.SUBJECT or (role(name) is None and not numeric)
        if j in plan.used or not (like_ids and plan.subject and first.profile(j).unique):
            continue
        subject = dict(zip(first.columns[j], first.key(plan.subject), strict=True))
        for table, own in others:
            if name not in table.names or not own.subject:
                continue
            rows = zip(table.columns[table.names.index(name)], table.key(own.subject), strict=True)
            pairs = [
                (labels.key(subject[text]), labels.key(i)) for text, i in rows if text in subject
            ]
            if 2 * len(pairs) > max(len(table), 6) and any(_differ(*pair) for pair in pairs):
                names = [first.names[plan.subject[0]], name]
                raise UnsettledError(
                    f"Columns {quoted(names[0])} and {quoted(name)} pair the files' rows in "
                    "different ways. Name the one that identifies a subject with --subject.",
                    "subject",
                    names,
                )


def _differ(first: str, second: str) -> bool:
    return bool(first and second) and first != second

"""The columns of long data: one row a rating."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grasscard.core.errors import InputError
from grasscard.io import rated
from grasscard.io.cells import Column, quoted
from grasscard.io.names import Role, says_who, surely_a_truth, words
from grasscard.io.options import Options
from grasscard.io.plan import FEW_VALUES, ID_ROLES, Plan, Survey
from grasscard.io.table import Table

_NEVER_A_TRUTH = {"rating", "verdict", "judgment", "judgement", "vote", "annotation", "choice"}
_LEAD = "There seems to be one rating a row."


def long_plan(survey: Survey) -> Plan:
    plan = replace(survey.given, layout="long")
    if plan.count is not None:
        raise InputError("--count goes with one row a pattern and one column a rater.")
    if survey.options.rater is None and (rater := _rater(survey)) is not None:
        plan = replace(plan, rater=rater)
        survey.claim([rater])
    found = list(plan.ratings) or _ratings(survey)
    if not plan.ratings:
        survey.claim(found)
    if not plan.subject:
        plan = replace(plan, subject=(_subject(survey),))
        survey.claim(plan.subject)
    plan = replace(plan, ratings=(_only_rating(survey, plan, found),))
    if plan.who is None and (counts := survey.names(survey.of(Role.COUNT))):
        raise InputError(
            f"Column {quoted(counts[0])} looks like a count, but --count goes with one row a "
            "pattern and one column a rater. Give each rating a row of its own."
        )
    if plan.who is None and survey.options.rater is None and survey.alone:
        rest = survey.of(None, Role.ID, Role.GROUP)
        if rest := [j for j in rest if survey.distinct(j) > 1 and survey.repeats(j)]:
            raise survey.ask("rater", rest, f"{_LEAD} Pass --rater '' if no column says whose.")
    if survey.options.rating is None and survey.alone:
        _check_rivals(survey, plan)
    return plan


def check_rating_of_files(parts: Sequence[tuple[Table, Plan]], options: Options) -> None:
    """Ask for --rating if the raters' files, end to end, show a rival to the chosen column."""
    if options.rating is not None or any(p.layout != "long" or not p.subject for _, p in parts):
        return
    first, plan = parts[0]
    names = [first.names[plan.ratings[0]], "subject", "rater"]
    rivals = []
    for j, name in enumerate(first.names):
        places = [table.names.index(name) if name in table.names else j for table, _ in parts]
        cells = [
            table.columns[at]
            for at, (table, own) in zip(places, parts, strict=True)
            if at < len(table.names)
            and at not in own.used
            and table.profile(at).distinct <= FEW_VALUES
        ]
        if len(cells) == len(parts):
            names.append(name)
            rivals.append(Column.stacked(cells))
    if rivals:
        files = [Column([str(i)], np.zeros(len(t), np.uint8)) for i, (t, _) in enumerate(parts)]
        chosen = [table.columns[own.ratings[0]] for table, own in parts]
        ids = [table.key(own.subject) for table, own in parts]
        joined = Table(names, [*map(Column.stacked, (chosen, ids, files)), *rivals])
        bare = Options(
            positive=options.positive, negative=options.negative, missing=options.missing
        )
        survey = Survey(joined, bare, alone=True)
        survey.claim([0, 1, 2])
        _check_rivals(survey, Plan("long", (0,), (1,), 2))


def _rater(survey: Survey) -> int | None:
    found = survey.who()
    if not found and (survey.given.ratings or survey.of(Role.RATING)):  # raters 0 and 1
        found = [j for j in survey.of(Role.RATER) if survey.distinct(j)]
    if all(survey.distinct(j) == 1 or "model" in words(survey.table.names[j]) for j in found):
        longer = [j for j in survey.of(None, Role.ID) if says_who(survey.table.names[j])]
        found += [j for j in longer if survey.distinct(j) > 1 and not survey.pure(j)]
    if len(found) > 1:
        found = [j for j in found if survey.distinct(j) > 1] or found[:1]
    kinds = {(words(survey.table.names[j])[0], survey.distinct(j)) for j in found}
    if len(kinds) > 1:  # rater_id and rater_name are one kind; model and judge are two
        raise survey.ask("rater", found, _LEAD)
    return found[-1] if found else None


def _ratings(survey: Survey) -> list[int]:
    """The columns that are most like ratings, by their names and labels."""
    table, options = survey.table, survey.options
    named = [j for j in survey.of(Role.RATING) if survey.distinct(j)]
    named = [j for j in named if len(rated.spelled(table, j, options)) <= 12]
    unnamed = survey.of(None, Role.RATER)
    found = (
        [j for j in named if _NEVER_A_TRUTH.intersection(words(table.names[j]))]
        or named + list(filter(survey.pure, unnamed))
        or rated.rating_columns(table, unnamed, options)
        or [j for j in unnamed if 0 < survey.distinct(j) <= 3]
        or [j for j in survey.of(Role.TRUTH, Role.SUMMARY, Role.OTHER) if _asks(survey, j)]
    )
    if not found or (len(found) > 1 and Role.RATING not in (survey.roles[j] for j in found)):
        raise survey.ask("rating", found, _LEAD)
    return found


def _asks(survey: Survey, column: int) -> bool:
    """Whether a name such as same or correct may be the question that the raters answered."""
    return survey.pure(column) and not surely_a_truth(survey.table.names[column])


def _only_rating(survey: Survey, plan: Plan, found: list[int]) -> int:
    """Of several columns, one named like ratings if all the others only describe the subject."""
    if len(found) == 1:
        return found[0]
    varying = [j for j in found if survey.alone and _varies(survey, plan, j)]
    if len(varying) != 1 or survey.roles[varying[0]] is not Role.RATING:
        raise survey.ask("rating", found, _LEAD)
    return varying[0]


def _varies(survey: Survey, plan: Plan, column: int) -> bool:
    within = [*plan.subject, *([] if plan.by is None else [plan.by])]
    return rated.varies(survey.table, column, within, survey.options)


def _check_rivals(survey: Survey, plan: Plan) -> None:
    """Ask if another column of a few labels changes with both subject and rater, as ratings do.

    The better the chosen column's name, the more like ratings its rival must be. No name
    protects a column that never differs within a subject: that is how an answer key looks.
    """
    table, options, chosen = survey.table, survey.options, plan.ratings[0]
    kinds = (None, Role.RATING, Role.TRUTH, Role.SUMMARY)
    others = survey.of(*kinds, Role.OTHER, Role.RATER)
    others = survey.narrow([j for j in others if not surely_a_truth(table.names[j])])
    size = {j: len(rated.spelled(table, j, options)) for j in others}
    rivals = [j for j in size if 1 < size[j] <= 12 and (survey.roles[j] in kinds or survey.pure(j))]
    if not rivals:
        return
    lead = _LEAD
    if not _varies(survey, plan, chosen):
        lead += f" Column {quoted(table.names[chosen])} never differs within a subject."
    elif survey.roles[chosen] is not Role.RATING:
        rivals = [j for j in rivals if size[j] <= 3]
    elif _NEVER_A_TRUTH.intersection(words(table.names[chosen])):
        return
    else:
        rivals = list(filter(survey.pure, rivals))
    rivals = [j for j in rivals if _varies(survey, plan, j)]
    if plan.who is not None:
        rivals = [j for j in rivals if rated.varies(table, j, [plan.who], options)]
    if rivals:
        raise survey.ask("rating", sorted([chosen, *rivals]), lead)


def _subject(survey: Survey) -> int:
    """Of several columns named like subjects, such as patient and image, the finest."""
    if len(found := survey.of(Role.SUBJECT) or survey.of(*ID_ROLES) or survey.free) == 1:
        return found[0]
    for kind in ID_ROLES:
        found = [j for j in survey.of(kind) if survey.distinct(j) > 1]
        found = [j for j in found if survey.repeats(j) or not survey.alone]
        if len(found) == 1 or (found and kind is Role.SUBJECT):
            return max(found, key=survey.distinct)
        if found:
            break
    raise survey.ask("subject", found, _LEAD)

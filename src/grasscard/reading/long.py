"""The columns of long data: one row a rating."""

from dataclasses import replace

from grasscard.errors import InputError
from grasscard.reading import rated
from grasscard.reading.cells import quoted
from grasscard.reading.names import Role, words
from grasscard.reading.plan import ID_ROLES, Plan, Survey

_NEVER_A_TRUTH = {"rating", "verdict", "judgment", "judgement", "vote", "annotation", "choice"}
_LEAD = "There seems to be one rating a row."


def long_plan(survey: Survey) -> Plan:
    plan = replace(survey.given, layout="long")
    if plan.count is not None:
        raise InputError("--count goes with one row a pattern and one column a rater.")
    if survey.options.rater is None and (rater := _rater(survey)) is not None:
        plan = replace(plan, rater=rater)
        survey.claim([rater])
    if not plan.ratings:
        plan = replace(plan, ratings=(_rating(survey),))
        survey.claim(plan.ratings)
    if not plan.subject:
        plan = replace(plan, subject=(_subject(survey),))
        survey.claim(plan.subject)
    if plan.who is None and (counts := survey.names(survey.of(Role.COUNT))):
        raise InputError(
            f"Column {quoted(counts[0])} looks like a count, but --count goes with one row a "
            "pattern and one column a rater. Give each rating a row of its own."
        )
    if plan.who is None and survey.options.rater is None and survey.alone:
        rest = survey.of(None, Role.ID, Role.GROUP)
        if rest := [j for j in rest if survey.distinct(j) > 1 and survey.repeats(j)]:
            raise survey.ask("rater", rest, f"{_LEAD} Pass --rater '' if no column says whose.")
    return plan


def _rater(survey: Survey) -> int | None:
    found = survey.who()
    if not found and (survey.given.ratings or survey.of(Role.RATING)):  # raters 0 and 1
        found = [j for j in survey.of(Role.RATER) if survey.distinct(j)]
    if len(found) > 1:
        found = [j for j in found if survey.distinct(j) > 1] or found[:1]
    kinds = {(words(survey.table.names[j])[0], survey.distinct(j)) for j in found}
    if len(kinds) > 1:  # rater_id and rater_name are one kind; model and judge are two
        raise survey.ask("rater", found, _LEAD)
    return found[-1] if found else None


def _rating(survey: Survey) -> int:
    table, options = survey.table, survey.options
    named = [j for j in survey.of(Role.RATING) if survey.distinct(j)]
    named = [j for j in named if len(rated.spelled(table, j, options)) <= 12]
    unnamed = survey.of(None, Role.RATER)
    found = (
        [j for j in named if _NEVER_A_TRUTH.intersection(words(table.names[j]))]
        or named + list(filter(survey.pure, unnamed))
        or rated.rating_columns(table, unnamed, options)
        or [j for j in unnamed if 0 < survey.distinct(j) <= 3]
    )
    if len(found) != 1:
        raise survey.ask("rating", found, _LEAD)
    return found[0]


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

"""The columns of a table with one row a subject, a pattern or a rater."""

import re
from collections import Counter
from dataclasses import replace

from grasscard.core.errors import InputError
from grasscard.io import doubts, labels, rated
from grasscard.io.cells import quoted, quoted_list
from grasscard.io.names import (
    Role,
    like_a_rater,
    like_a_subject,
    plain_series,
    stem,
    words,
)
from grasscard.io.options import NoRatingsError, UnsettledError
from grasscard.io.pasted import check_side_by_side
from grasscard.io.plan import ID_ROLES, Plan, Survey
from grasscard.io.table import Table

_RENAMED_TWIN = re.compile(r"(?:\.|_duplicated_)[0-9]+$")
_FORM_FIELD = re.compile(r"Timestamp|Start ?(Date|time)|Response ?I[dD]|Email( [Aa]ddress)?")
_CONSENT = re.compile(r"consent|to participate|to take part", re.IGNORECASE)


def rater_columns(survey: Survey) -> list[int]:
    """The columns that --columns names or, without it, those that hold ratings."""
    table, options = survey.table, survey.options
    if options.columns is not None:
        chosen, passed = rated.picked(table, {j: survey.roles[j] for j in survey.free}, options)
        return chosen if options.transpose else doubts.with_misnamed(survey, chosen, passed)
    candidates = survey.of(None, Role.RATER)
    if not table.named:
        return candidates
    nameless = [j for j in survey.of(Role.SERIAL) if j or not survey.varied(j)]
    found = set(rated.rating_columns(table, candidates + nameless, options))
    if "" in options.negative:  # a rater who ticked nothing
        found.update(j for j in candidates if not survey.distinct(j))
    return sorted(found)


def wide_plan(survey: Survey, raters: list[int]) -> Plan:
    table, options = survey.table, survey.options
    guessed = options.columns is None and table.named
    if guessed and len(raters) < 2 and survey.alone:  # perhaps a scale of more than two grades
        raters = rated.rating_columns(table, survey.of(None, Role.RATER), options, variety=12)
    _claim(survey, raters, 1 + survey.alone)
    plan = replace(survey.given, ratings=tuple(raters))
    if plan.count is not None:
        plan = replace(plan, layout="counts")
    elif options.subject is None:
        plan = replace(plan, subject=_subject(survey))
    if table.named and options.transpose is None and options.subject is None:
        _check_orientation(survey, plan)
    if guessed:
        _check_header(survey, plan)
        _check_counts(survey, plan)
        doubts.check_raters(survey, raters)
    check_side_by_side(survey, plan)
    return plan


def transposed_plan(survey: Survey) -> Plan:
    plan = replace(survey.given, layout="transposed")
    if plan.subject or plan.ratings or plan.count is not None:
        raise InputError(
            "With --transpose the columns are the subjects: pick them with --columns, and leave "
            "out --subject, --rating and --count."
        )
    if plan.rater is None:
        leading = [j for j in survey.of(*ID_ROLES) if j < 3 and not survey.pure(j)]
        leading = [j for j in leading if survey.roles[j] is not None or j == survey.free[0]]
        leading = [j for j in leading if plan.by is not None or survey.varied(j)]
        leading = [j for j in leading if not rated.shares_labels(survey.table, j, survey.options)]
        if found := survey.of(Role.RATER) or sorted(leading, key=lambda j: _rank(survey, j)):
            plan = replace(plan, rater=found[0])
            survey.claim(found[:1])
    for j in _worded_subjects(survey):
        survey.roles[j] = None
    subjects = rater_columns(survey)
    _claim(survey, subjects, 1)
    names = survey.names(subjects)
    odd = [name for name in names if not _numbers(name)]
    if odd and survey.options.columns is None and _named_like_subjects(names):
        raise UnsettledError(
            f"Is column {quoted(odd[0])}{survey.table.inside} a subject? It is not numbered like "
            "the others. Name the subjects' columns with --columns.",
            "columns",
            names,
        )
    return replace(plan, ratings=tuple(subjects))


def _worded_subjects(survey: Survey) -> list[int]:
    """Columns of ratings under a number or a sentence, whatever words it has.

    Case 2 confidence, beside Case 2, is not one.
    """
    table, plain = survey.table, survey.of(None)
    headings = set(map(words, survey.names(plain)))
    taken = {_numbers(name) for name in survey.names(plain) if like_a_subject(name)}
    found = []
    for j in survey.of(Role.TRUTH, Role.SUMMARY, Role.OTHER, Role.ID):
        name, said = table.names[j], words(table.names[j])
        worded = _numbers(name) or (("?" in name or len(said) > 3) and not _CONSENT.search(name))
        extra = _numbers(name) in taken or any(said[:i] in headings for i in range(len(said)))
        if worded and not extra:
            found.append(j)
    rated_ones = rated.rating_columns(table, plain + found, survey.options) if found else []
    return sorted(set(rated_ones).intersection(found))


def _numbers(name: str) -> tuple[str, ...]:
    return tuple(filter(str.isdigit, words(name)))


def _named_like_subjects(names: list[str]) -> bool:
    """Most names hold a subject's number, and not the same one, as Ann_Q1 and Bo_Q1 do."""
    numbers = {_numbers(name) for name in names if like_a_subject(name)}
    return 2 * len(numbers) > len(names)


def _like_a_form(survey: Survey, names: list[str]) -> bool:
    """A field that forms record of a respondent, beside questions or numbered headings."""
    questions = sum("?" in name or len(stem(name)) > 5 for name in names)
    numbered = Counter(stem(name) for name in names if not like_a_rater(name))
    asked = max([questions, *numbered.values()])
    return asked > max(len(names) / 2, 1) and any(map(_FORM_FIELD.fullmatch, survey.table.names))


def _rank(survey: Survey, column: int) -> int:
    return ID_ROLES.index(survey.roles[column])


def _claim(survey: Survey, raters: list[int], least: int) -> None:
    table, names = survey.table, survey.names(raters)
    if len(raters) < least:
        found = f"only {quoted_list(names)} holds" if raters else "no column holds"
        message = f"Agreement needs at least two raters, but {found} ratings{table.inside}."
        if others := [name for name in table.names if name not in names]:
            message += (
                f" Not taken for raters: {quoted_list(others)}. Name the raters' columns with "
                "--columns or, for one rating a row, use --subject, --rater and --rating."
            )
        if len(table.names) == 2 and all(map(str.isdigit, table.names)):
            message += " A 2 x 2 table needs yes and no above its columns and before its rows."
        raise NoRatingsError(message, "columns", table.names)
    survey.claim(raters)
    for name, times in Counter(filter(None, names)).items():
        if times > 1:
            raise InputError(f"Two columns are named {quoted(name)}{table.inside}. Rename one.")


def _subject(survey: Survey) -> tuple[int, ...]:
    """The likeliest id column. One that repeats is still chosen, to be refused by name."""
    ids = survey.of(*ID_ROLES)
    if len(ids) == 1 and words(survey.table.names[ids[0]]) in (("id",), ("subject",)):
        return (ids[0],)
    ids = [j for j in ids if survey.roles[j] in (Role.SUBJECT, Role.ID) or _leads(survey, j)]
    ids = [j for j in ids if survey.distinct(j) > 1 and not (survey.pure(j) and survey.repeats(j))]
    ids.sort(key=lambda j: _rank(survey, j))
    named = [j for j in ids if survey.roles[j] is not Role.SERIAL]
    fine = list(filter(survey.varied, named))
    best = [j for j in fine if survey.roles[j] is survey.roles[fine[0]] and not survey.repeats(j)]
    if (
        not ids
        and 0 in survey.of(Role.GROUP, Role.OTHER, Role.TRUTH)
        and survey.table.profile(0).unique
    ):
        return (0,)  # such as "code" or "title"
    return tuple((best or fine or named or ids)[:1])


def _leads(survey: Survey, column: int) -> bool:
    """Whether a column of no telling name is placed and filled like ids."""
    second = column == 1 and (survey.roles[0] in (Role.SERIAL, Role.GROUP) or survey.given.by == 0)
    if column and not second:
        return False
    profile = survey.table.profile(column)
    return 2 * profile.distinct >= profile.filled or profile.distinct > 20


def _check_orientation(survey: Survey, plan: Plan) -> None:
    """Ask for --transpose where the headers say that raters are in rows."""
    table, names = survey.table, survey.names(plan.ratings)
    lead = survey.roles[plan.subject[0]] if plan.subject else Role.ID
    raters = sum(
        like_a_rater(name) and len(name) > 3 and not like_a_subject(name) for name in names
    )
    if lead is Role.SUBJECT:  # but participants may be the raters, and cases never are
        cases = {"case", "vignette", "item"}.intersection(words(names[0]))
        if not (cases or "participant" in words(table.names[plan.subject[0]])):
            return
    if 2 * raters > len(names):
        return
    heads = [j for j in survey.who() if j < plan.ratings[0] and not survey.repeats(j)]
    rows = [] if lead is Role.ID else list(table.profile(plan.subject[0]).common)
    if _named_like_subjects(names):
        evidence = f"the columns are named like subjects ({quoted_list(names, 3)})"
    elif lead is Role.SUBJECT:
        return
    elif _like_a_form(survey, names):
        evidence = f"the columns are like a form's questions ({quoted_list(names, 3)})"
    elif heads:
        evidence = f"each row has its own {quoted(table.names[heads[0]])}"
    elif all(map(str.isdigit, names)) and words(table.names[0]) == ("name",):
        evidence = "the rows have names and the columns have numbers"
    elif 2 * sum(plain_series(row) not in (None, "r") for row in rows) >= len(rows) > 0:
        evidence = f"the rows are named like raters ({quoted_list(sorted(rows), 3)})"
    else:
        return
    raise UnsettledError(
        f"The raters{table.inside} seem to be in rows: {evidence}. Pass --transpose if they are, "
        "or --no-transpose if each column is a rater.",
        "transpose",
    )


def _check_header(survey: Survey, plan: Plan) -> None:
    """A frame read from a file without a header has lost its first subject to the names."""
    names = survey.names(plan.ratings)
    bare = {labels.key(_RENAMED_TWIN.sub("", name)) for name in names}
    twins = any(map(_RENAMED_TWIN.search, names))
    if bare <= labels.STANDARD.keys() and (twins or names == ["1", "0"]) and not survey.table.file:
        raise InputError(
            f"The columns are named like ratings ({quoted_list(names, 4)}). If the file has no "
            "header, pass its path, or read it with header=None."
        )


def _check_counts(survey: Survey, plan: Plan) -> None:
    """Rows that stand for many subjects must not be counted once each."""
    if plan.count is not None:
        return
    suspects = survey.of(Role.COUNT)
    if not plan.subject and _each_pattern_once(survey, plan):
        suspects += survey.of(None, Role.SUMMARY, Role.SERIAL)
    for j in suspects:
        texts = [text for text in survey.table.profile(j).common if text]
        if 2 * sum(labels.key(text)[0].isdigit() for text in texts) > len(texts) or survey.pure(j):
            name = survey.table.names[j]
            raise UnsettledError(
                f"Column {quoted(name)}{survey.table.inside} looks like a count. If each row "
                f"stands for that many subjects, pass --count {quoted(name)}. If not, name the "
                "raters' columns with --columns.",
                "count",
                [name],
            )


def _each_pattern_once(survey: Survey, plan: Plan) -> bool:
    table = survey.table
    if not isinstance(table, Table) or len(plan.ratings) > 12 or not 2 < len(table) <= 5000:
        return False
    columns = [j for j in (*plan.ratings, plan.by) if j is not None]
    return len(table.key(columns).values) == len(table)

"""Mechanical Turk's results, whose rows are assignments: one worker's answers to one HIT."""

import re
from dataclasses import replace

import numpy as np

from grasscard.core.errors import InputError, Remedy
from grasscard.core.results import Note
from grasscard.core.scale import MOST_CATEGORIES
from grasscard.io.encoding.labels import is_blank
from grasscard.io.guessing.names import role
from grasscard.io.options import Options
from grasscard.io.rules import Role
from grasscard.io.tables.table import Source, Table
from grasscard.io.tables.text import quoted_list

_ANSWER = re.compile(r"(?i)answer[. ]")


def is_export(table: Source) -> bool:
    own = _by_key(table)
    marked = own.keys() & {"assignmentstatus", "assignmentid", "hittitle"}
    return "hitid" in own and bool(marked or table.matching("Answer.*"))


def _by_key(table: Source) -> dict[str, str]:
    """The columns' names, also as tidying may have left them: Worker Id, worker_id."""
    return {re.sub("[ _]", "", name.casefold()): name for name in table.names}


def prepared(table: Table, options: Options, alone: bool) -> tuple[Table, Options]:
    """The subject is a HIT or, with the raters in rows, one answer's place in a HIT."""
    table = _without_rejected(table)
    answers = [j for j, name in enumerate(table.names) if _ANSWER.match(name)]
    if options.rater is None:
        options = replace(options, rater=_by_key(table).get("workerid"))
    subject = table.split(options.subject or _by_key(table)["hitid"])
    if options.transpose:
        hit = [table.find(name, "subject") for name in subject]
        if len(table.key(hit).values) > 1:
            table = replace(table, batch=tuple(hit))
        columns = options.columns or ("Answer[. ]*" if answers else None)
        return table, replace(options, subject=None, columns=columns)
    if options.rating is None and answers:
        options = replace(options, rating=_only_answer(table, answers))
    return table, replace(options, subject=subject)


def _without_rejected(table: Table) -> Table:
    """Any mark under Reject is a rejection too, once the file is uploaded again."""
    rejected = np.zeros(len(table), np.bool_)
    for key, name in _by_key(table).items():
        cells = table.columns[table.names.index(name)]
        if key in ("assignmentstatus", "status"):
            rejected |= cells.mapped([text.casefold() == "rejected" for text in cells.values], bool)
        elif key == "reject":
            rejected |= cells.mapped([not is_blank(text) for text in cells.values], bool)
    if not rejected.any():
        return table
    note = Note("rejected_assignments", {"count": int(rejected.sum())})
    return replace(table.without(rejected), notes=(*table.notes, note))


def _only_answer(table: Table, answers: list[int]) -> str:
    """Of several fields, the one that is neither free text nor a remark."""
    found = [j for j in answers if 0 < table.profile(j).distinct <= MOST_CATEGORIES]
    found = [j for j in found if role(table.names[j]) is not Role.OTHER] or found or answers
    if len(names := [table.names[j] for j in found]) > 1:
        raise InputError(
            f"Each assignment{table.inside} has several answers: {quoted_list(names, 6)}.",
            Remedy.among("If they are different questions, name one with {}.", "rating", names),
            Remedy("If they are one question about different items, use {}.", "transpose", True),
        )
    return names[0]

"""Label Studio's exports, whose rows are annotations of tasks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from grasscard.core.errors import InputError, Remedy
from grasscard.io import rules
from grasscard.io.guessing.names import role, surely_a_truth
from grasscard.io.guessing.survey import Survey
from grasscard.io.options import Options
from grasscard.io.rules import Role
from grasscard.io.tables.table import Source, Table
from grasscard.io.tables.text import quoted_list

_OWN_COLUMNS = ("annotation_id", "annotator", "id", "created_at", "updated_at", "lead_time")
_UPLOAD_PREFIX = re.compile(r"^.*?/?upload/[0-9]+/[0-9a-f]{8}-")


def is_task(record: dict[str, Any]) -> bool:
    return isinstance(record.get("annotations"), list) and isinstance(record.get("data"), dict)


def annotations(tasks: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """The rows that the CSV export would have. A skipped task gives a blank."""
    try:
        for task in tasks:
            results = (one.get("result") or [] for one in task["annotations"])
            asked = {result.get("from_name") for own in results for result in own}
            for annotation in task["annotations"]:
                who = annotation.get("completed_by")
                row = {
                    **{f"data.{k}" if k in asked else k: v for k, v in task["data"].items()},
                    "id": task.get("id"),
                    "annotation_id": annotation.get("id"),
                    "annotator": who.get("email", who.get("id")) if isinstance(who, dict) else who,
                }
                answers: dict[str, list[str]] = {}
                for result in [] if annotation.get("was_cancelled") else annotation["result"]:
                    if choices := result.get("value", {}).get("choices"):
                        answers.setdefault(result.get("from_name", "choice"), []).extend(choices)
                for name, choices in answers.items():
                    row[name] = " + ".join(choices)
                yield row
    except (AttributeError, KeyError, TypeError):
        raise InputError("A task does not have the form of a Label Studio export.") from None


def is_export(table: Source) -> bool:
    return set(_OWN_COLUMNS[:3]) <= set(table.names)


def prepared(table: Table, options: Options, alone: bool) -> tuple[Table, Options]:
    """The export with its columns named in the options.

    Task numbers mean nothing outside their project, so several exports are joined on the task's
    data, less the random prefix that an upload gets.
    """
    taken = (*_OWN_COLUMNS, options.by, options.occasion)
    gold = options.gold if table.has(options.gold) else None
    free = [j for j, name in enumerate(table.names) if name not in taken and name != gold]
    if options.rating is None:
        few = [j for j in free if 0 < table.profile(j).distinct <= rules.FEW_LABELS]
        few = [j for j in few if not table.names[j].startswith("data.")]
        few = [j for j in few if not surely_a_truth(table.names[j])]
        named = [j for j in few if role(table.names[j]) in (None, Role.RATING)]
        survey = Survey(table, options.of_labels())
        few = [j for j in few if j in named or survey.only_labels(j)]
        few = [j for j in few if table.names[j] == "choice"] or few
        options = replace(options, rating=_only(table, few, free, "rating"))
    if options.subject is None and alone:
        options = replace(options, subject="id")
    elif options.subject is None:
        tasks = table.profile(table.names.index("id")).distinct
        rating = table.find(options.rating or "", "rating")
        data = [j for j in free if j != rating and table.profile(j).distinct >= tasks]
        options = replace(options, subject=_only(table, data, free, "subject"))
    columns = [
        column.renamed([_UPLOAD_PREFIX.sub("", text) for text in column.values])
        for column in table.columns
    ]
    rater = "annotator" if options.rater is None else options.rater
    return replace(table, columns=columns), replace(options, rater=rater)


def _only(table: Table, found: list[int], free: list[int], option: str) -> str:
    if len(found) == 1:
        return table.names[found[0]]
    names = [table.names[j] for j in found or free]
    raise InputError(
        f"It is not clear which is the {option} column of the Label Studio export{table.inside}: "
        f"{quoted_list(names)}.",
        Remedy.among("Name it with {}.", option, names),
    )

"""Prodigy's datasets. `answer` is the button that was pressed, and `accept` the options chosen."""

from dataclasses import replace

from grasscard.core.errors import InputError, Remedy
from grasscard.core.results import Note
from grasscard.io.options import Options
from grasscard.io.tables.table import Source, Table
from grasscard.io.tables.text import quoted

# In these interfaces, and the manual ones, the button only submits the work.
_NOT_BINARY = ("blocks", "text_input", "relations", "pages")
_BUTTONS = {"accept": "yes", "reject": "no"}


def is_export(table: Source) -> bool:
    return {"_input_hash", "_task_hash", "answer"} <= set(table.names)


def prepared(table: Table, options: Options, alone: bool) -> tuple[Table, Options]:
    if options.rating is None:
        options = replace(options, rating=_rating(table))
    rating, button = table.find(options.rating or "", "rating"), table.names.index("answer")
    pressed, columns = table.columns[button], list(table.columns)
    unanswered = {"ignore"} if rating == button else {"ignore", "reject"}
    if rating == button and (options.scale or "ignore" in (*options.positive, *options.negative)):
        unanswered = set()
    if rating == button and not (options.positive or options.negative or options.scale):
        columns[button] = pressed.renamed(_BUTTONS.get(text, text) for text in pressed.values)
    elif table.names[rating] == "accept" and not options.multi_label:
        columns[rating] = columns[rating].renamed(
            "" if text == "[]" and text not in options.negative else text
            for text in columns[rating].values
        )
    table = replace(table, columns=columns)
    if (skipped := pressed.mapped([text in unanswered for text in pressed.values], bool)).any():
        note = Note("skipped_tasks", {"count": int(skipped.sum())})
        table = replace(table.without(skipped), notes=(*table.notes, note))
    if options.rater is None:
        who = next((name for name in ("_annotator_id", "_session_id") if table.has(name)), None)
        options = replace(options, rater=who)
    if options.subject is None:  # a binary task is an input together with the label proposed for it
        subject = "_task_hash" if rating == button else "_input_hash"
        options = replace(options, subject=_readable(table, subject) if alone else subject)
    return table, options


def _rating(table: Table) -> str:
    if "accept" in table.names:
        return "accept"
    views = table.values(table.names.index("_view_id")) if "_view_id" in table.names else []
    if other := [view for view in views if view in _NOT_BINARY or view.endswith("_manual")]:
        raise InputError(
            f"In Prodigy's {quoted(other[0])} interface, 'answer' is only the button that submits.",
            Remedy.among("Name the field that holds the ratings with {}.", "rating", table.names),
        )
    return "answer"


def _readable(table: Table, hashes: str) -> str:
    """The study's own ids, if they tell the same subjects apart as the hashes do."""
    for name in ("id", "meta.id"):
        if name in table.names:
            pair = [table.names.index(name), table.names.index(hashes)]
            if {table.profile(j).distinct for j in pair} == {len(table.key(pair).values)}:
                return name
    return hashes

"""How a study was read, the controls that change it, and the reader's question if it has one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grasscard.card.card import Card
from grasscard.card.cards import Cards
from grasscard.core.errors import InputError
from grasscard.data.ratings import Record
from grasscard.io import Preview, preview
from grasscard.io.encoding import labels
from grasscard.views.html import render
from grasscard.views.input import what_was_read
from grasscard.web.controls import CONTROLS, LAYOUTS
from grasscard.web.forms import METRIC_NAMES
from grasscard.web.study import MEANINGS, Submission

_MOST_COLUMNS = 500
_MOST_BUTTONS = 12
_EACH_SHEET = "Each sheet is one rater"
_QUESTIONS = {
    "sheet": "Which sheet holds the ratings?",
    "subject": "Which column names the subjects?",
    "rater": "Which column names the raters?",
    "rating": "Which column holds the ratings?",
    "columns": "Which columns hold ratings?",
    "count": "Does each row stand for several subjects?",
    "transpose": "Are the raters in rows or in columns?",
}


class Answer(NamedTuple):
    """A button that sets `control` to `value`."""

    control: str
    value: str
    text: str


@dataclass(frozen=True)
class Question:
    """Answered with a button, with the meanings of `labels`, or with the controls (`hint`)."""

    text: str
    cause: str
    answers: Sequence[Answer] = ()
    labels: Mapping[str, int | None] | None = None
    hint: str = ""


def panel(study: Submission, outcome: Card | Cards | InputError) -> str:
    failure = outcome if isinstance(outcome, InputError) else None
    cards = _cards(outcome)
    record = cards[0].input if cards else Record()
    shown = _preview(study, study.chosen("sheet") or record.sheet)
    question = _question(failure, shown) if failure else None
    raters = {name for card in cards for name in card.sample.raters}
    read = what_was_read(cards[0]._ratings) if cards else ""
    return render(
        "page/panel.html",
        study=study,
        record=record,
        found={"counts": "wide"}.get(record.layout, record.layout) if cards else "",
        shown=shown,
        read=f"First group: {read}" if len(cards) > 1 else read,
        question=question,
        error=str(failure) if failure and not question else "",
        roles=[_role(name, record, raters, study) for name in shown.header],
        columns=[name for name in dict.fromkeys(shown.header[:_MOST_COLUMNS]) if name],
        all_columns=len(shown.header) <= _MOST_COLUMNS,
        ticked=study.choices.get("columns", raters),
        meanings=_meanings(study, record, question),
        sheets={**{name: name for name in shown.sheets}, "*": _EACH_SHEET},
        layouts=LAYOUTS,
        metrics=METRIC_NAMES,
        controls=CONTROLS,
    )


def _cards(outcome: Card | Cards | InputError) -> list[Card]:
    if isinstance(outcome, Cards):
        return list(outcome.values())
    return [outcome] if isinstance(outcome, Card) else []


def _preview(study: Submission, sheet: str | None) -> Preview:
    try:
        return preview(study.files[0], sheet=sheet, encoding=study.chosen("encoding"))
    except InputError:  # reading has failed too, and says why
        return Preview((), None, (), ())


def _question(error: InputError, shown: Preview) -> Question | None:
    option, found, cause = error.option, error.candidates, error.cause
    if option == "positive" and len(found) == 2:
        answers = [Answer("label", f"positive:{t}", f"{t} ({n:,})") for t, n in found.items()]
        return Question("Which label means yes?", cause, answers)
    if list(found) == [""] and option in MEANINGS:
        answers = [Answer("label", "negative:", "No"), Answer("label", "missing:", "Not rated")]
        return Question("What does an empty cell mean?", cause, answers)
    if option in MEANINGS:
        text = "What does each label mean?" if len(found) > 1 else "What does this label mean?"
        commonest = sorted(found.items(), key=lambda label: -(label[1] or 0))
        return Question(text, cause, labels=dict(commonest))
    if option == "gold_positive":
        answers = [Answer(option, text, f"{text} ({n:,})") for text, n in found.items()]
        if any(remedy.option == "negative" for remedy in error.remedies):
            answers += [Answer("label", f"negative:{text}", f"{text} means no") for text in found]
            answers += [Answer("label", f"missing:{text}", f"{text} is unknown") for text in found]
        return Question("Which true label means yes?", cause, answers)
    if option not in _QUESTIONS:
        return None
    hint = ""
    if option == "transpose":
        answers = [Answer("layout", name, LAYOUTS[name]) for name in ("transposed", "wide")]
    elif option == "count":
        answers = [Answer("count", name, f"Yes, as many as “{name}” says") for name in found]
        hint = "If not, tick the columns with ratings below, then press Apply."
    elif option == "columns" or len(names := list(found or shown.header)) > _MOST_BUTTONS:
        answers, hint = [], "Choose below, then press Apply."
    else:
        answers = [Answer(option, name, name) for name in names if name]
        if option == "sheet":
            answers.append(Answer("sheet", "*", _EACH_SHEET))
    return Question(_QUESTIONS[option], cause, answers, hint=hint)


def _role(name: str, record: Record, raters: set[str], study: Submission) -> str:
    """The part that a column played."""
    parts = {
        record.subject: "subject",
        **dict.fromkeys(map(study.chosen, ("subject", "subject2")), "subject"),
        record.rater: "rater",
        record.rating: "rating",
        record.count: "count",
        record.occasion: "occasion",
        record.gold: "true label",
        study.chosen("by"): "group",
    }
    if name in raters and record.layout in ("wide", "counts"):
        return "rater"
    return parts.get(name, "left aside" if name in record.left_aside else "")


def _meanings(study: Submission, record: Record, question: Question | None) -> dict[str, str]:
    """Each label's meaning as read or chosen, in one spelling, less those being asked about."""
    read = {text: meaning for meaning in MEANINGS for text in getattr(record, meaning) or ()}
    asked = {labels.key(text) for text in (question and question.labels) or ()}
    spelled = {labels.key(text): (text, to) for text, to in (read | study.labels).items()}
    return dict(pair for key, pair in spelled.items() if key not in asked)

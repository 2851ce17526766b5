"""Results as files. A save that fails leaves an earlier file whole."""

import json
import os
import secrets
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from grasscard.card.card import Card
from grasscard.card.cards import Cards
from grasscard.card.comparison import Comparison
from grasscard.core.errors import InputError
from grasscard.core.results import Result
from grasscard.views.comparison.tables import comparison_records
from grasscard.views.frames import card_records, csv_bytes
from grasscard.views.lists import LIST_FORMATS, list_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure


Findings = Card | Cards | Comparison
Where = str | os.PathLike[str]
REPORT_FORMATS = ("html", "docx", "md", "csv", "json", "txt")
FIGURE_FORMATS = ("png", "svg", "pdf")


def cards_of(result: Findings) -> list[Card]:
    return [result] if isinstance(result, Card) else list(result.cards.values())


def json_text(result: Result) -> str:
    return json.dumps(result.to_dict(), indent=2, allow_nan=False)


def report_bytes(result: Findings, form: str) -> bytes:
    if form == "csv":
        if isinstance(result, Comparison):
            records = comparison_records(result)
        else:
            records = card_records(result)
        rows = [list(record.values()) for record in records]
        return csv_bytes(list(records[0]), rows)
    if form == "docx":
        from grasscard.views.document import document
        from grasscard.views.word import word_bytes

        return word_bytes(document(result, drawn=True))
    if form in ("html", "md"):
        from grasscard.views.pages import html_report, markdown_report

        return (html_report if form == "html" else markdown_report)(result).encode()
    return ((json_text(result) if form == "json" else str(result)) + "\n").encode()


def save_report(result: Findings, path: Where) -> None:
    form = checked_target(path, REPORT_FORMATS, _sources(result))
    write_whole(path, report_bytes(result, form))


def save_list(result: Card | Cards, name: str, path: Where, limit: int | None = None) -> None:
    form = checked_target(path, LIST_FORMATS, _sources(result))
    write_whole(path, list_bytes(result, name, form, limit, use_disk=True))


def save_figure(figure: "Figure", path: Where) -> None:
    from grasscard.views.plots import figure_bytes

    write_whole(path, figure_bytes(figure, checked_target(path, FIGURE_FORMATS)))


def checked_target(path: Where, formats: Collection[str], inputs: Iterable[Where] = ()) -> str:
    """The format that `path` asks for, once it is known to be a fit place to write."""
    target = Path(path).expanduser()
    if target.exists() and any(Path(one).exists() and target.samefile(one) for one in inputs):
        raise InputError(f"{path} is also an input, and inputs are never overwritten.")
    form = target.suffix.lower().removeprefix(".")
    if form not in formats:
        endings = ", ".join(f".{one}" for one in formats)
        raise InputError(f"Cannot write {path}: the name must end in {endings}.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}.")
    return form


def write_whole(path: Where, data: bytes) -> None:
    """Write beside the target, then swap it in. An earlier file's permissions are kept."""
    target = Path(path).expanduser().resolve()
    draft = target.with_name(f".grasscard-{secrets.token_hex(8)}.tmp")
    try:
        draft.touch(target.stat().st_mode & 0o777 if target.exists() else 0o666, exist_ok=False)
        try:
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _sources(result: Findings) -> set[Where]:
    return {path for card in cards_of(result) for path in card._ratings.files}

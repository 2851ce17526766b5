"""The words of the notes."""

from collections.abc import Callable

from grasscard.results import Note
from grasscard.views import input as input_view

NOTES: dict[str, Callable[..., str]] = {**input_view.NOTES}


def message(note: Note) -> str:
    return NOTES[note.code](**note.fields)

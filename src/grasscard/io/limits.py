"""How much input is accepted. Past these, reading stops at once with the reason."""

from grasscard.core.errors import InputError

RATERS = 100_000
RATINGS_OF_A_SUBJECT = 2_000
COLUMNS = 110_000
GROUPS = 10_000
LABELS = 1_000
CELL_CHARACTERS = 1_000_000
UNPACKED_BYTES = 1_000_000_000
SHEET_CELLS = 50_000_000
JSON_DEPTH = 100


def check(found: int, limit: int, what: str, remedy: str = "") -> None:
    """Refuse more than `limit` of `what`."""
    if found > limit:
        raise InputError(f"The input is past the limit of {limit:,} {what}. {remedy}".strip())

"""Checks of the arguments that describe a published study."""

from grasscard.agreement.definitions import ICC_FORMS
from grasscard.core.errors import number, whole
from grasscard.core.tally import MOST_SUBJECTS
from grasscard.core.terms import argument
from grasscard.models.reference.position import MOST_RATINGS_OF_A_SUBJECT


def checked_k(k: object, fewest: int = 2) -> int:
    return whole(argument("The number of raters", "k"), k, fewest, MOST_RATINGS_OF_A_SUBJECT)


def checked_n(n: object) -> int:
    return whole(argument("The number of subjects", "n"), n, 1, MOST_SUBJECTS)


def checked_value(metric: str, observed: object) -> float:
    return number("The coefficient", observed, 0 if metric in ICC_FORMS else -1, 1)

"""The reader's messages name options of the command line. The page has controls instead."""

import re

CONTROLS = {
    "sheet": "Sheet",
    "subject": "Subject column",
    "subject2": "Second subject column",
    "rater": "Rater column",
    "rating": "Rating column",
    "occasion": "Occasion column",
    "count": "Count column",
    "columns": "Columns with ratings",
    "gold": "True labels column",
    "by": "A card for each",
    "axis": "Who rated",
    "encoding": "Text encoding",
    "positive": "means yes",
    "negative": "means no",
    "missing": "means not rated",
    "transpose": "One row for each rater",
    "no-transpose": "One column for each rater",
}
_OPTION = re.compile(rf"(?<![\w'\"])--({'|'.join(CONTROLS)})\b(?: COLUMN\b| intra\b)?")


def in_page_words(message: str) -> str:
    """
    >>> in_page_words("Name it with --subject.")
    'Name it with “Subject column”.'
    """
    message = message.replace("pass --subject A,B", "set --subject and --subject2")
    return _OPTION.sub(lambda found: f"“{CONTROLS[found[1]]}”", message)


def cause_only(message: str) -> str:
    """The message up to its advice on options, for when the page asks its own question.

    >>> cause_only("Column 'n' looks like a count. If it is, pass --count 'n'.")
    "Column 'n' looks like a count."
    """
    found = _OPTION.search(message)
    if not found or not found.start():
        return in_page_words(message)
    sentences = re.match(r"(?s).*[.?](?= )", message[: found.start()])
    return sentences[0] if sentences else ""

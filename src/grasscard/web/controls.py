"""The page's controls, by the options that they set."""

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
    "gold_positive": "True labels that mean yes",
    "scale": "Kind of scale",
    "order": "Order of grades",
    "by": "A card for each",
    "axis": "Who rated",
    "encoding": "Text encoding",
    "positive": "means yes",
    "negative": "means no",
    "missing": "means not rated",
}
LAYOUTS = {
    "wide": "One column for each rater",
    "long": "One row for each rating",
    "transposed": "One row for each rater",
}


def control(name: str, value: object) -> str:
    """An option in the page's terms.

    >>> control("subject", None), control("transpose", True)
    ('“Subject column”', '“One row for each rater”')
    """
    if name == "transpose":
        return f"“{LAYOUTS['wide' if value is False else 'transposed']}”"
    if name == "subject" and isinstance(value, tuple):
        return f"“{CONTROLS['subject']}” and “{CONTROLS['subject2']}”"
    return f"“{CONTROLS.get(name, name.replace('_', ' '))}”"

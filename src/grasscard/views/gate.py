"""The gate's verdict and reasons, in words."""

from collections.abc import Callable, Sequence

from grasscard.card.assessment import FEWEST_RARER_LABELS, Case
from grasscard.card.gate import Gate
from grasscard.views.blocks import Block, Heading, Paragraph
from grasscard.views.names import answer, called, groups_called
from grasscard.views.numbers import at_worst, counted, decimal, digits_for, joined, listed, percent


def gate_text(gate: Gate) -> str:
    asked = {"minimum quality": gate.min_quality, "margin": gate.margin}
    terms = listed([f"{name} {value:g}" for name, value in asked.items() if value is not None])
    return f"{terms.capitalize()}: {'passed' if gate.passed else 'not met'}"


def gate_blocks(gate: Gate | None) -> list[Block]:
    return [] if gate is None else [Heading(gate_text(gate)), Paragraph(gate.reason)]


def against(limit: float, q: float, down: bool) -> str:
    """0.848, below 0.85. The card rounds a worst case `down`, and so does this."""
    digits = digits_for(limit, q)
    shown = at_worst(limit, digits) if down else decimal(limit, digits)
    return f"{shown}, {'at least' if limit >= q else 'below'} {q:g}"


def _panel(limit: float, q: float, labelled: int | None) -> str:
    if labelled is None:
        return f"At worst, quality is {against(limit, q, down=True)}."
    return (
        f"Against the true labels of {counted(labelled, 'subject')}, the lower 95% limit of "
        f"accuracy is {against(limit, q, down=False)}."
    )


def _raters(rater: str, limit: float, q: float, short: Sequence[str], by_truth: bool) -> str:
    figure = "accuracy" if by_truth else "agreement with the others"
    others = f" Also short: {called(short[1:])}." if short[1:] else ""
    settle = " True labels for their subjects would settle it." if short and not by_truth else ""
    return (
        f"The raters differ, so each must pass alone. The lowest 95% limit of {figure} is that of "
        f"{called(rater)}: {against(limit, q, down=not by_truth)}.{others}{settle}"
    )


def _collect(accuracy: float, labels: int | None, n: int) -> str:
    supposing = f"It may still be met: at an accuracy of {decimal(accuracy)},"
    if labels is None:
        return f"{supposing} it would take true labels for far more subjects than this study has."
    more = f", which is more than this study's {n:,}" if labels > n else ""
    return f"{supposing} true labels for about {labels:,} random subjects would show it{more}."


def _chance(case: Case) -> str:
    remedy = {
        Case.ONE_ANSWER: "Add subjects that are likely to get another answer.",
        Case.TOO_FEW: "More subjects, with enough of each answer, would settle it.",
        Case.BELOW_CHANCE: "Check that they all code the answers the same way.",
    }.get(case, "Check that the rows match, sharpen the definitions and rate again.")
    return f"The raters are not shown to agree more than chance. {remedy}"


def over_groups(met: str, unmet: str, groups: int, failed: list[str], unusable: list[str]) -> str:
    shortfalls = joined(
        f"{unmet} for {listed(failed)}." if failed else "",
        f"There is no card for {listed(unusable)}." if unusable else "",
    )
    return shortfalls or f"{met} every group ({groups:,} in all)."


NOTES: dict[str, Callable[..., str]] = {
    "gate_chance": _chance,
    "gate_few_rarer_labels": lambda side, scale, n: (
        f"{answer(side, scale)} is the true label of only {counted(n, 'subject')}, and it takes "
        f"{FEWEST_RARER_LABELS} to judge one rater. Label more subjects."
    ),
    "gate_linked": lambda groups: (
        f"Linked raters ({groups_called(groups)}) make estimates from agreement unsafe. True "
        "labels for a sample, with ten or more of each answer, would settle it."
    ),
    "gate_unconfirmed": lambda side, scale, share: (
        f"A {answer(side, scale)} is confirmed only {percent(share)} of the time, and it takes "
        "more than half. True labels for a sample, with ten or more of that answer, would "
        "settle it."
    ),
    "gate_undetected": lambda side, scale, f1: (
        f"Against the true labels, the F1 for {answer(side, scale)} is {decimal(f1)}, and it "
        "takes more than 0.5. The raters must detect that answer better."
    ),
    "gate_panel": _panel,
    "gate_out_of_reach": lambda limit: (
        f"The upper limit is {decimal(limit)}, so it would take better ratings, not more evidence."
    ),
    "gate_label_the_rest": lambda: (
        "Some kinds of subject have no true labels. Label a few of each."
    ),
    "gate_more_subjects": lambda: "Every subject has a label, so it would take more subjects.",
    "gate_collect": _collect,
    "gate_raters_unlabelled": lambda: (
        "The raters differ, so each must pass alone, and that takes true labels for every kind of "
        "subject."
    ),
    "gate_raters": _raters,
    "gate_raters_unconfirmed": lambda raters, side, scale: (
        f"The raters differ, so each must pass alone, and the F1 of {called(raters)} for "
        f"{answer(side, scale)} is not above 0.5. Find out why they miss or over-call it."
    ),
    "gate_groups": lambda q, **groups: over_groups(
        f"Quality {q:g} is shown for", f"Quality {q:g} is not shown", **groups
    ),
}

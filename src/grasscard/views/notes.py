"""The words of the notes, and of the gate's reasons."""

from collections.abc import Callable, Sequence
from importlib import import_module

from grasscard.agreement.definitions import label
from grasscard.core.results import Note
from grasscard.views.numbers import counted, decimal, digits_for, listed


def groups_listed(groups: Sequence[Sequence[str]]) -> str:
    more = f"; and {counted(len(groups) - 3, 'more group')}" if len(groups) > 3 else ""
    return "; ".join(listed(group) for group in groups[:3]) + more


def _labels(metrics: Sequence[str], k: int = 2) -> str:
    return listed([label(metric, k) for metric in metrics])


def _against(limit: float, q: float) -> str:
    """0.848, below 0.85: with the digits that it takes to tell them apart."""
    return f"{decimal(limit, digits_for(limit, q))}, {'at least' if limit >= q else 'below'} {q:g}"


def _gate_raters(limit: float, q: float, rater: str, short: Sequence[str]) -> str:
    others = f" Also short: {listed(short[1:])}." if short[1:] else ""
    return (
        "A test finds that the raters differ, so each must pass alone. The lowest 95% limit of "
        f"accuracy is {rater}'s: {_against(limit, q)}.{others}"
    )


def _gate_groups(q: float, groups: int, failed: Sequence[str], unusable: Sequence[str]) -> str:
    parts = []
    if failed:
        parts.append(f"Quality {q:g} is not shown for {listed(failed)}.")
    if unusable:
        parts.append(f"There is no card for {listed(unusable)}.")
    return " ".join(parts) or f"Quality {q:g} is shown for every group ({groups:,} in all)."


NOTES: dict[str, Callable[..., str]] = {
    "undefined": lambda metrics, k: (
        f"No value for {_labels(metrics, k)}: these ratings leave nothing to compare agreement "
        "with (0/0)."
    ),
    "no_rater_names": lambda metrics, k: (
        f"No value for {_labels(metrics, k)}: the input does not say who gave each rating."
    ),
    "anonymous": lambda: (
        "The input does not say who gave each rating, so the raters cannot be compared. The band "
        "assumes that they are alike."
    ),
    "clamped": lambda metrics, k: (
        f"{_labels(metrics, k)} is at or below the least that raters of any quality are expected "
        "to give here, so its implied quality is set to the lowest possible."
    ),
    "hard_subjects": lambda dispersion: (
        f"Disagreement clusters on some subjects (dispersion {dispersion:.2f}). Bands are widened "
        "to allow for it, and the quality is an upper estimate of the raters' accuracy."
    ),
    "no_quality_fits": lambda: (
        "No quality fits: the raters disagree more than coin flips would. Check whether one of "
        "them has yes and no reversed."
    ),
    "icc_sensitive": lambda banded: (
        "The ICC is distribution-sensitive: it depends on how subjects vary, not only on the "
        f"raters.{'' if banded else ' With hard subjects it has no band.'}"
    ),
    "chance_not_beaten": lambda: (
        "These raters are not shown to agree more than chance. The quality may reflect easy "
        "answers alone, so do not report it."
    ),
    "chance_in_doubt": lambda kappa: (
        f"This value amounts to a kappa of {decimal(kappa, 2)}, which raters who detect nothing "
        "could give at this size. The quality may reflect easy answers alone."
    ),
    "pi_hat_does_not_fit": lambda pi_hat: (
        f"No ratings with a share of yes of {pi_hat:g} can disagree this much. Check the value, "
        "and that pi_hat is the share of ratings that are yes, not the true prevalence."
    ),
    "delta_leaves_out": lambda metrics: (
        f"delta_hat leaves out {_labels(metrics)}, which is clamped."
    ),
    "tie_breakers": lambda raters: (
        f"{listed(raters)} rated (almost) only the subjects that the others disputed. Such "
        "tie-breaking ratings can only raise agreement, so they are left out of every figure."
    ),
    "gold_unused": lambda: "No subject with a true label has two ratings, so gold is not used.",
    "linked_raters": lambda groups: (
        "Linked raters, who agree more than two classes of subject explain: "
        f"{groups_listed(groups)}. The estimated sensitivities and specificities may rank the "
        "raters wrongly."
    ),
    "gate_gold": lambda limit, q, n, harder: (
        f"Against the true labels of {counted(n, 'subject')}, the lower 95% limit of the raters' "
        f"accuracy is {_against(limit, q)}."
        + " Those subjects are more disputed than most, so the test is a harsh one."
        * harder
    ),
    "gate_easy_gold": lambda: (
        "The subjects with true labels are less disputed than the rest, so their accuracy does not "
        "speak for the study. Label a random sample."
    ),
    "gate_team": lambda limit, q, rater: (
        f"Agreement depends on who rated. On {rater}'s subjects, the lower end of the quality band "
        f"is {_against(limit, q)}."
    ),
    "gate_chance": lambda: "The raters are not shown to agree more than chance.",
    "gate_linked": lambda groups: (
        f"Linked raters ({groups_listed(groups)}) make estimates from agreement unsafe. "
        "True labels for a sample of subjects would settle it."
    ),
    "gate_unknown": lambda raters: (
        "A test finds that the raters differ, so each must pass alone, and there is no sound lower "
        f"limit for the accuracy of {listed(raters)}."
    ),
    "gate_raters": _gate_raters,
    "gate_floors": lambda limit, q, rater, short: (
        "The two raters differ, so each must pass alone. All that their agreement guarantees for "
        f"{rater} is an accuracy of {_against(limit, q)}."
    ),
    "gate_no_band": lambda: "No quality fits these ratings.",
    "gate_band": lambda limit, q, hard: (
        f"The lower end of the quality band is {_against(limit, q)}."
        + " With hard subjects, quality is an upper estimate of accuracy." * hard
    ),
    "gate_groups": _gate_groups,
}
# Views that hold the words of their own notes. They load only when a note needs them.
_OTHER_VIEWS = ("input", "icc", "latent", "plan")


def message(note: Note) -> str:
    tables = (import_module(f"grasscard.views.{name}").NOTES for name in _OTHER_VIEWS)
    words = NOTES.get(note.code) or next(table[note.code] for table in tables if note.code in table)
    return words(**note.fields)

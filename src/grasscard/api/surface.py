"""`plot_surface`: the reference surface, with a published value on it."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grasscard.agreement.definitions import ICC_FORMS, checked_metric
from grasscard.api.position import position_on_surface
from grasscard.core.errors import number, whole
from grasscard.core.tally import MOST_SUBJECTS
from grasscard.models.reference.position import MOST_RATINGS_OF_A_SUBJECT
from grasscard.views.plots.surface import MANY_SUBJECTS, USUAL_RATERS, plot_published


def plot_surface(
    metric: str = "pabak",
    *,
    pi_hat: float | None = None,
    k: int | None = None,
    n: int | None = None,
    observed: float | None = None,
    ax: Axes | None = None,
) -> Figure:
    """The value that `metric` is expected to take, over true prevalence and quality.

    `observed` draws that value's contour. `pi_hat`, the share of ratings that are yes, is not the
    true prevalence: it draws the curve of the prevalences and qualities that give it. The two
    together pin the study, and `k` raters and `n` subjects add its band. ICC's surface depends on
    `k`, which is 5 unless given.

    >>> figure = plot_surface("fleiss_kappa", pi_hat=0.2, k=3, n=150, observed=0.45)
    """
    metric = checked_metric(metric)
    if k is not None:
        k = whole("k, the number of raters,", k, 2, MOST_RATINGS_OF_A_SUBJECT)
    if n is not None:
        n = whole("n, the number of subjects,", n, 1, MOST_SUBJECTS)
    if pi_hat is not None:
        pi_hat = number("pi_hat, the share of ratings that are yes,", pi_hat, 0, 1, ends=False)
    if observed is not None:
        observed = number(metric, observed, 0 if metric in ICC_FORMS else -1, 1)
    at = None
    if observed is not None and pi_hat is not None:
        at = position_on_surface(
            observed, metric, pi_hat=pi_hat, k=k or USUAL_RATERS, n=n or MANY_SUBJECTS
        )
    return plot_published(metric, k, n, observed, pi_hat, at, ax)

"""`grass_power`: from the arguments to a plan."""

from grasscard.planning.answer import plan_for
from grasscard.planning.question import checked_aim, checked_question
from grasscard.planning.result import Plan


def grass_power(
    metric: str = "pabak",
    *,
    q: float | None = None,
    q0: float | None = None,
    target: float | None = None,
    width: float | None = None,
    prevalence: float | None = None,
    pi_hat: float | None = None,
    k: int | None = None,
    n: int | None = None,
    power: float | None = None,
) -> Plan:
    """Plan a study under the reference model of Semmel and Gidaro.

    Set one aim: `q0`, `target` or `width`. Then give all but one of `q`, `prevalence` (or
    `pi_hat`), `k`, `n` and `power`. The one left out is solved for.

    Parameters
    ----------
    metric : str
        The coefficient, such as "pabak", "fleiss_kappa" or "icc".
    q : float, optional
        The share of calls that each rater gets right.
    q0, target, width : float, optional
        The aim: a band of quality above `q0`, a `metric` of at least `target`, or a band no wider
        than `width`.
    prevalence, pi_hat : float, optional
        The share of subjects that are truly yes, or else the share of ratings that are yes.
    k, n : int, optional
        The numbers of raters and of subjects.
    power : float, optional
        The chance of meeting the aim.

    Returns
    -------
    Plan
        The arguments with the unknown filled in or, if not `feasible`, the `nearest` plan that is.

    References
    ----------
    Semmel and Gidaro (2026). grassr, R package version 0.7.4.

    Examples
    --------
    >>> plan = grass_power(q=0.9, q0=0.8, prevalence=0.3, k=3, power=0.8)
    >>> plan.solved, plan.n
    ('n', 49)
    >>> round(grass_power("fleiss_kappa", q=0.95, target=0.45, pi_hat=0.1, k=3, n=80).power, 2)
    0.54
    """
    aim = checked_aim(metric, q0, target, width)
    return plan_for(checked_question(aim, q, prevalence, pi_hat, k, n, power))

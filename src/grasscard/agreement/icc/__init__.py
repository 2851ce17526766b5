"""The intraclass correlation: forms 1,1, 2,1 and 3,1, by quadrature or by Laplace."""

from grasscard.agreement.icc.one_way import fit_many
from grasscard.agreement.icc.result import FORMS, METHODS, Icc, estimate, icc, point

__all__ = ["FORMS", "METHODS", "Icc", "estimate", "fit_many", "icc", "point"]

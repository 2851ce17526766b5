"""The intraclass correlation: forms 1,1, 2,1 and 3,1, by quadrature or by Laplace."""

from grasscard.models.icc.likelihood import METHODS, Method
from grasscard.models.icc.one_way import fit_many
from grasscard.models.icc.result import FORMS, Icc, check_size, estimate, point

__all__ = ["FORMS", "METHODS", "Icc", "Method", "check_size", "estimate", "fit_many", "point"]

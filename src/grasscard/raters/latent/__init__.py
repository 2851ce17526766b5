"""The latent-class fit: each rater's accuracy without true labels, and a check of its premise."""

from grasscard.raters.latent.independence import linked_raters
from grasscard.raters.latent.results import (
    LatentClassFit,
    RaterAccuracy,
    checked_bootstrap,
    latent_class_fit,
)
from grasscard.raters.latent.sets import yes_probability

__all__ = [
    "LatentClassFit",
    "RaterAccuracy",
    "checked_bootstrap",
    "latent_class_fit",
    "linked_raters",
    "yes_probability",
]

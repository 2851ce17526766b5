"""Agreement coefficients and the ICC, with intervals free of the reference model."""

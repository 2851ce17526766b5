"""The GRASS reference model, the ICC and the latent-class model."""

"""The latent-class model: each rater's accuracy without true labels."""

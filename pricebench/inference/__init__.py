"""From sales to beliefs about demand: models, priors, fits and samplers."""

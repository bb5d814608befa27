"""From results to conclusions: summaries, comparisons, curves and the regression gate."""

# The default of `check`. It stands here because `--help` shows it, and must not load NumPy.
TOLERANCE = 0.05

"""From results to conclusions: summaries, comparisons, curves and the regression gate."""

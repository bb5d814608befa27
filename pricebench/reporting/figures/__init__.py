"""Figures, drawn with Matplotlib's objects so that no window or global state is involved."""

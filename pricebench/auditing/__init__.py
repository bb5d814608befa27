"""Measures the privacy that an algorithm really gives."""

"""The `environment:` section of an experiment. Nothing here loads NumPy or Numba."""

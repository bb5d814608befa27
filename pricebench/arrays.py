"""Names for array types. Docstrings give the shapes, in the letters of docs/architecture.md."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

"""The `algorithms:` section. Nothing here loads NumPy or Numba until `build()` is called."""

from typing import TYPE_CHECKING

from pricebench.algorithms.settings.bandits import (
    CommitSettings,
    EpsilonGreedySettings,
    GridThompsonSettings,
    TriggerSettings,
    UcbSettings,
)
from pricebench.algorithms.settings.fpm import FpmSettings
from pricebench.algorithms.settings.learners import (
    AutoSettings,
    GreedySettings,
    LangevinSettings,
    LaplaceSettings,
    M3pSettings,
)
from pricebench.algorithms.settings.plugin import PluginSettings
from pricebench.algorithms.settings.references import FixedSettings, OracleSettings, RandomSettings
from pricebench.algorithms.settings.rules import (
    BinarySearchSettings,
    CostPlusSettings,
    ElasticitySettings,
)
from pricebench.settings import by_type

AnyAlgorithm = (
    AutoSettings
    | OracleSettings
    | FixedSettings
    | RandomSettings
    | CommitSettings
    | LaplaceSettings
    | LangevinSettings
    | GreedySettings
    | M3pSettings
    | CostPlusSettings
    | ElasticitySettings
    | BinarySearchSettings
    | EpsilonGreedySettings
    | TriggerSettings
    | UcbSettings
    | GridThompsonSettings
    | FpmSettings
    | PluginSettings
)
if not TYPE_CHECKING:
    AnyAlgorithm = by_type(AnyAlgorithm, other=lambda name: ":" in name)

import pytest

from pricebench.experiment.plan import load_plan

TYPED = """\
horizon: 1000
batch_size: 10
replications: 2
environment:
  products: [basic, premium]
  demand:
    type: logit
    alpha: [1.5, 2.0]
    beta: [0.2, 0.12]
  price_range: [0, 40]
  cost: 2
algorithms:
  - ts-laplace
  - {type: ts-laplace, name: cautious, scale: 0.25}
"""


@pytest.fixture
def typed():
    return TYPED


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Saves text as `e.yaml` in the working folder, and loads it with overrides."""
    monkeypatch.chdir(tmp_path)

    def save_and_load(text=TYPED, *overrides):
        (tmp_path / "e.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_plan("e.yaml", overrides)

    return save_and_load

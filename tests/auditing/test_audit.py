import json
from pathlib import Path

import numpy as np
import pytest
import typer
from scipy.special import log_softmax

from pricebench.algorithms import fpm_known, fpm_learner
from pricebench.api.audit import audit
from pricebench.auditing.evidence import Sample, epsilon_bound, exact_epsilon, most_telling
from pricebench.cli.commands.audit import command
from pricebench.cli.options import TextFormat
from pricebench.errors import InputError
from tests.brute_force import logit_demand, valuation_demand
from tests.private_markets import FOUR_SEGMENTS, PROFITS


@pytest.fixture
def audited(write_experiment, tmp_path):
    (tmp_path / "pricers.py").write_text(Path(__file__).with_name("pricers.py").read_text())

    def rows(*algorithms, environment=FOUR_SEGMENTS, quotes=20_000, **keys):
        path = write_experiment(environment=environment, algorithms=list(algorithms), **keys)
        return audit(path, quotes=quotes).iloc[0] if len(algorithms) == 1 else path

    return rows


@pytest.mark.parametrize(("unit", "true"), [(1, 13.3), (100, 1299)])
def test_the_true_epsilon_of_the_unscaled_formula(unit, true):
    assert exact_epsilon(log_softmax(unit * PROFITS, axis=1)) == pytest.approx(true, rel=4e-3)


def test_the_command_refutes_the_unscaled_formula_alone(audited, cli, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    path = audited(
        {"type": "pricers:Unscaled", "name": "unscaled", "epsilon": 1},
        {"type": "pricers:Scaled", "name": "scaled", "epsilon": 1},
        {"type": "fpm", "model": "known"},
    )
    process = cli("audit", path, "--format", "json", "--quotes", 20_000, code=1)
    unscaled, scaled, fpm = json.loads(process.stdout)
    assert "Refuted: the guarantee of unscaled." in process.stderr
    assert unscaled["realized_epsilon"] > 2 > 1 > scaled["realized_epsilon"] > 0
    assert 0.7 < fpm["sampled_epsilon"] < 0.9999 < fpm["realized_epsilon"] <= fpm["epsilon"] == 1


@pytest.mark.parametrize(("noise", "is_refuted"), [(0, True), (1, False)])
def test_a_plug_ins_learner_needs_its_noise(noise, is_refuted, audited):
    row = audited({"type": "pricers:Counter", "noise": noise}, quotes=40_000)
    assert row.refuted == is_refuted
    assert row.realized_epsilon == 0


@pytest.mark.parametrize("share", [0, 0.5])
def test_refutes_fpm_with_too_little_noise(share, audited, monkeypatch):
    honest = audited("fpm")
    assert 0.7 < honest.realized_learner_epsilon <= 1
    assert not honest.refuted

    def weakened(counts, epsilon, rng):
        return counts + rng.laplace(0, share * 2 / epsilon, counts.shape)

    monkeypatch.setattr(fpm_learner, "release", weakened)
    assert audited("fpm").refuted


def test_a_learner_that_is_turned_off_leaks_and_claims_nothing(audited):
    row = audited({"type": "fpm", "learner_epsilon": "none"})
    assert row.realized_learner_epsilon > 5
    assert np.isnan(row.learner_epsilon)
    assert not row.refuted


@pytest.mark.parametrize(
    ("form", "shown"), [("json", '"realized_epsilon": "inf"'), ("table", "inf")]
)
def test_an_offer_that_some_never_get_is_an_unbounded_ratio(
    form, shown, write_experiment, monkeypatch, capsys
):
    def personalise(profits):
        return np.where(profits == profits.max(axis=1, keepdims=True), 0, -np.inf)

    monkeypatch.setattr(fpm_known, "calibrate", lambda *_: personalise)
    path = write_experiment(
        environment=FOUR_SEGMENTS, algorithms=[{"type": "fpm", "model": "known"}]
    )
    with pytest.raises(typer.Exit):
        command(str(path), TextFormat(form), quotes=1000)
    assert shown in capsys.readouterr().out


def random_market(rng):
    """In any currency; a linear logit is the wrong model for all but the first demand."""
    unit, slopes = 10 ** rng.uniform(-2, 4), rng.uniform(0.03, 0.6, (2, 3))
    demands = [
        logit_demand(rng.normal(2, 2, (2, 3)), slopes / unit),
        logit_demand(3, slopes[:1] / unit, 0, "clusters", centers=np.eye(3)),
        valuation_demand("uniform", (rng.normal(0, 9, 3) * unit).tolist(), low=0, high=15 * unit),
    ]
    contexts = [
        {"type": "segments", "weights": rng.dirichlet(np.ones(3)).tolist()},
        {"type": "box", "dimension": 3},
    ]
    extras = [{}, {"stock": 80}, {"churn": {"lifetime_value": 5 * unit}}]
    return rng.choice(extras) | {
        "demand": rng.choice(demands),
        "contexts": rng.choice(contexts),
        "price_range": [0, 30 * unit],
        "cost": rng.choice([0, 5, 40]).item() * unit,
    }


@pytest.mark.parametrize("mechanism", ["optimal", "exponential", "permute-and-flip"])
@pytest.mark.parametrize("model", ["known", "linear"])
@pytest.mark.parametrize("epsilon", [0.01, 1, 30, 1000])
def test_fpm_keeps_its_word_on_random_markets(epsilon, model, mechanism, audited):
    rng = np.random.default_rng([int(100 * epsilon), len(model), len(mechanism)])
    fpm = {"type": "fpm", "epsilon": epsilon, "model": model, "mechanism": mechanism, "grid": 4}
    row = audited(fpm, environment=random_market(rng), quotes=1000, batch_size=100)
    assert row.exact_epsilon <= epsilon
    assert not row.refuted


def test_sampled_bounds_lie_below_the_truth_and_near_it():
    rng = np.random.default_rng(0)

    def sample(epsilon):
        inputs = rng.integers(2, size=20_000)
        return Sample(inputs, (epsilon * inputs + rng.laplace(size=20_000))[:, None])

    for epsilon in (0, 0.5, 1, 2) * 3:
        bound = epsilon_bound(most_telling(sample(epsilon)), sample(epsilon))
        assert epsilon - 0.3 < bound <= epsilon


def test_a_malformed_claim_is_refused(audited):
    with pytest.raises(InputError, match=r"guarantees\(\) returned"):
        audited({"type": "pricers:Boastful", "epsilon": 1})

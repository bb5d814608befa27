"""Each of these shipped experiments shows what it is there to show."""

from pricebench.experiment.plan import load_plan
from tests.support import simulate


def first_regrets(experiment):
    keys = experiment.model_dump(include={"horizon", "batch_size"}) | {"record_every": 10**6}
    return {
        section.label: simulate(section, experiment.environment, **keys).regret
        for section in experiment.algorithms
    }


def test_rules_that_learn_beat_those_that_do_not():
    regrets = first_regrets(load_plan("classic-rules", []).points[0].experiment)
    unlearned = min(regrets.pop("random"), regrets.pop("cost-plus"))
    del regrets["epsilon-1-over-t"]  # it may keep its first price for good
    assert max(regrets.values()) < unlearned / 2


def test_pacing_beats_ignoring_stock():
    regrets = first_regrets(load_plan("churn-and-stock", []).points[0].experiment)
    paced = max(regrets.pop(name) for name in ("oracle", "ts-laplace", "greedy"))
    assert paced < min(regrets.values()) / 5


def test_the_optimal_mechanism_leads_along_the_whole_frontier():
    by_epsilon = {}
    for point in load_plan("privacy-frontier", ["horizon=20000"]).points:
        (section,) = point.experiment.algorithms
        if section.knows_demand:
            regret = first_regrets(point.experiment)["fpm"]
            by_epsilon.setdefault(section.epsilon, {})[section.mechanism] = regret
    assert [min(own, key=own.get) for own in by_epsilon.values()] == ["optimal"] * 6
    optimal = [own["optimal"] for own in by_epsilon.values()]
    assert optimal == sorted(optimal, reverse=True)

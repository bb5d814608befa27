import pytest

from pricebench import InputError

THOUSAND = list(range(1, 1001))
BOMB = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))
WIDE = f"environment={{demand: {{type: logit, alpha: {[1] * 200}, beta: 1}}, price_range: [0, 9]}}"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        pytest.param(BOMB, "more than 2,000,000 values", id="aliases"),
        pytest.param(f"a: &a {'x' * 10**6}\nb: [{'*a, ' * 99}]", "2,000,000 values", id="text"),
        pytest.param("a: &a [*a]", "no anchor", id="cycle"),
        pytest.param("- " * 10**6, "nested more than 32", id="blocks"),
        pytest.param("a: " + "[" * 40 + "]" * 40, "nested more than 32", id="brackets"),
        pytest.param("a: " + "[" * 10**6, "nest", id="endless brackets"),
    ],
)
def test_oversized_yaml_is_refused(load, text, words):
    with pytest.raises(InputError, match=words):
        load(text)


def test_a_huge_file_is_refused(load):
    with pytest.raises(InputError, match="larger than 32 MiB"):
        load(b"#" * (2**25 + 1))


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ([f"sweep.{key}={THOUSAND}" for key in ("seed", "horizon", "batch_size")], "1,000,000,000"),
        ([f"sweep.k{number}=[1]" for number in range(21)], "at most 20 keys"),
        ([f"sweep.seed={THOUSAND}", f"environment.cost={THOUSAND * 21}"], "20,000,000 in all"),
        ([f"sweep.seed={THOUSAND[:20]}", "replications=1e5"], "limit is 1,000,000"),
        (["a." * 10**4 + "b=1"], "more than 32 parts"),
        (["horizon=1e10"], "at most 1,000,000,000"),
        ([WIDE, "horizon=1e6", "batch_size=1e6"], "batch_size: .* too large for memory"),
        (["algorithms.0.model=network", "algorithms.0.hidden=1e6"], "parameters; the limit"),
        (
            ["algorithms=[{type: ts-langevin, gradient: exact, prior: ridge}]", "horizon=1e9"],
            "keeps every sale",
        ),
    ],
)
def test_an_oversized_experiment_is_refused(load, typed, overrides, words):
    with pytest.raises(InputError, match=words):
        load(typed, *overrides)


def test_a_batch_counts_only_as_far_as_the_horizon(load, typed):
    assert load(typed, WIDE, "batch_size=1e6").points[0].experiment.batches == 1

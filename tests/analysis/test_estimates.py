import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from pricebench.analysis.estimates import difference_of, mean_of
from pricebench.analysis.student import critical, tail

degrees = st.integers(1, 50) | st.integers(1, 200_000)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.floats(-40, 40).map(lambda t: round(t, 4)), degrees)
def test_the_tail_matches_scipy(t, degrees):
    assert tail(t, degrees) == pytest.approx(stats.t.sf(t, degrees), rel=1e-8, abs=1e-300)


@settings(derandomize=True, deadline=None)
@given(st.floats(1e-10, 0.4), degrees)
def test_critical_values_match_scipy(chance, degrees):
    assert critical(chance, degrees) == pytest.approx(stats.t.isf(chance, degrees), rel=1e-7)


def test_intervals_and_tests_match_scipy():
    first, second = np.random.default_rng(0).lognormal(size=(2, 12))
    assert mean_of(first).interval() == pytest.approx(
        stats.ttest_1samp(first, 0).confidence_interval()
    )
    paired = difference_of(first, second, paired=True)
    assert paired.p_nonzero() == pytest.approx(stats.ttest_rel(first, second).pvalue)
    welch = stats.ttest_ind(first, second[:7], equal_var=False)
    unpaired = difference_of(first, second[:7], paired=False)
    assert unpaired.mean / unpaired.error == pytest.approx(welch.statistic)
    assert unpaired.degrees == int(welch.df)


def test_few_replications_give_wide_intervals_or_none():
    assert mean_of(np.array([5.0])).interval() == (None, None)
    assert mean_of(np.array([4.0, 6.0])).interval() == pytest.approx(
        (5 - 12.7062, 5 + 12.7062), 1e-5
    )
    assert difference_of(np.array([9.0]), np.array([1.0, 2.0]), paired=False).p_nonzero() == 1

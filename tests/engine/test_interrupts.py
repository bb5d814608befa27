import signal

import pytest

from pricebench.engine.interrupts import interruptible


@pytest.mark.parametrize(("presses", "finished"), [(1, [0, 1]), (2, [0])])
def test_one_ctrl_c_waits_for_the_step_and_two_do_not(presses, finished):
    def steps():
        yield 0
        for _ in range(presses):
            signal.raise_signal(signal.SIGINT)
        yield from (1, 2)

    before, seen = signal.getsignal(signal.SIGINT), []
    with pytest.raises(KeyboardInterrupt):
        seen.extend(interruptible(steps()))
    assert seen == finished
    assert signal.getsignal(signal.SIGINT) is before

"""Thompson sampling with a separate Beta belief for each offer, drawn afresh for each customer.

Most offers soon have almost no chance of the highest draw. Such an offer *sleeps*: an exponential
curve that covers its density above a common bar says at which customer it may next pass the bar,
and until then it is not drawn. The choices have exactly the law of drawing every offer each time.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pricebench.algorithms.protocol import BATCH_END, Seller
from pricebench.algorithms.settings.bandits import GridThompsonSettings
from pricebench.algorithms.tally import Tally, menu_tally
from pricebench.arrays import Floats, Ints
from pricebench.compiled import counters, kernel, kernel_methods
from pricebench.offers.sales import Sales

BAR_DEVIATIONS = 2.5  # below the mean of the offer for which that is highest
BAR_GROWTH = 1.05  # in customers, between moves of the bar
MAX_COVER = 0.5  # an offer whose curve has more mass stays awake
AWAKE = -1


@kernel_methods
class GridThompson(NamedTuple):
    tally: Tally
    rng: np.random.Generator
    shapes: Floats  # (M, 2): of each Beta belief
    alarms: Ints  # (M,): the customer at which a sleeper may next pass the bar, or AWAKE
    covers: Floats  # (M,): the mass under a sleeper's curve
    state: Any

    def propose(self, customer: int, context: Floats, offer: Floats) -> int:
        best, highest, bar = 0, -math.inf, self.state.bar
        for arm in range(self.alarms.size):
            if self.alarms[arm] <= customer:
                is_awake = self.alarms[arm] == AWAKE
                value = self.draw_profit(arm) if is_awake else self.stir(arm, customer)
                if value > highest:
                    best, highest = arm, value
        if highest <= bar:
            # Nobody passed the bar, so it matters how far below it the sleepers are.
            for arm in range(self.alarms.size):
                if self.alarms[arm] != AWAKE:
                    value = self.draw_profit(arm)
                    while value > bar:
                        value = self.draw_profit(arm)
                    if value > highest:
                        best, highest = arm, value
        self.tally.put_arm(best, offer)
        return customer + 1

    def learn(self, sales: Sales, customers: int) -> bool:
        tally = self.tally
        tally.add_sales(sales)
        for row in range(sales.size[0]):
            arm = tally.arms[row]
            self.shapes[arm, 0], self.shapes[arm, 1] = tally.beta_shapes(arm)
            if self.alarms[arm] != AWAKE:
                self.try_to_sleep(arm, customers)
        if customers >= self.state.next_move:
            self.move_bar(customers)
        return False

    def draw_profit(self, arm: int) -> float:
        wins = self.rng.standard_gamma(self.shapes[arm, 0])
        share = wins / (wins + self.rng.standard_gamma(self.shapes[arm, 1]))
        return self.tally.least[arm] + self.tally.span[arm] * share

    def move_bar(self, customer: int) -> None:
        tally, state = self.tally, self.state
        state.bar, state.next_move = -math.inf, BAR_GROWTH * customer + 10
        for arm in range(self.alarms.size):
            weight = self.shapes[arm, 0] + self.shapes[arm, 1]
            mean = self.shapes[arm, 0] / weight
            low = mean - BAR_DEVIATIONS * math.sqrt(mean * (1 - mean) / (weight + 1))
            state.bar = max(state.bar, tally.least[arm] + tally.span[arm] * low)
        for arm in range(self.alarms.size):
            self.try_to_sleep(arm, customer)

    def try_to_sleep(self, arm: int, customer: int) -> None:
        """Decide how the arm is drawn from this customer on."""
        self.alarms[arm] = AWAKE
        if self.tally.least[arm] + self.tally.span[arm] <= self.state.bar:
            self.alarms[arm] = BATCH_END
            return
        start, decay = self.curve_of(arm)
        if start > 0 and decay > 0:
            wins, losses = self.shapes[arm, 0], self.shapes[arm, 1]
            total = math.lgamma(wins) + math.lgamma(losses) - math.lgamma(wins + losses)
            self.covers[arm] = math.exp(_log_density(wins, losses, start) - total) / decay
            if self.covers[arm] < MAX_COVER:
                self.set_alarm(arm, customer)

    def curve_of(self, arm: int) -> tuple[float, float]:
        """Where the bar lies in the arm's span, and how fast its log density falls there."""
        start = (self.state.bar - self.tally.least[arm]) / self.tally.span[arm]
        return start, (self.shapes[arm, 1] - 1) / (1 - start) - (self.shapes[arm, 0] - 1) / start

    def set_alarm(self, arm: int, customer: int) -> None:
        wait = self.rng.standard_exponential() / -math.log1p(-self.covers[arm])
        self.alarms[arm] = customer + int(wait) if wait < 1e18 else BATCH_END

    def stir(self, arm: int, customer: int) -> float:
        """Draw a point under a sleeper's curve: its profit, if it is under the density too."""
        self.set_alarm(arm, customer + 1)
        start, decay = self.curve_of(arm)
        wins, losses = self.shapes[arm, 0], self.shapes[arm, 1]
        fall = self.rng.standard_exponential()
        share = start + fall / decay
        if share < 1:
            true_fall = _log_density(wins, losses, start) - _log_density(wins, losses, share)
            if self.rng.standard_exponential() > true_fall - fall:
                return self.tally.least[arm] + self.tally.span[arm] * share
        return -math.inf


@kernel
def _log_density(wins: float, losses: float, share: float) -> float:
    """Of a Beta distribution, up to a constant. It is concave, so a tangent covers it."""
    return (wins - 1) * math.log(share) + (losses - 1) * math.log1p(-share)


def build_ts_grid(section: GridThompsonSettings, seller: Seller) -> GridThompson:
    tally = menu_tally(section, seller)
    size = len(tally.menu)
    return GridThompson(
        tally,
        seller.rng,
        shapes=np.ones((size, 2)),
        alarms=np.full(size, AWAKE),
        covers=np.zeros(size),
        state=counters(bar=-math.inf, next_move=0.0),
    )

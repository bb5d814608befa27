"""The tables of docs/leaderboard.md: each algorithm's regret on each market."""

from pathlib import Path

from regrets import Runs, mean, ratio
from timing import print_table


def market_rows(totals):
    """Regret as a percentage of optimal profit, with each market's lowest in bold."""
    means = totals.groupby(["algorithm", "market"]).mean(numeric_only=True)
    table = (100 * means.cumulative_regret / means.optimal_profit).unstack()[totals.market.unique()]
    for algorithm in table.rank().mean(axis=1).sort_values().index:
        cells = (
            f"**{value:.1f}**" if value == lowest else f"{value:.1f}".replace("nan", "")
            for value, lowest in zip(table.loc[algorithm], table.min(), strict=True)
        )
        yield f"`{algorithm}`", *cells


def rival_rows(totals):
    for market, rows in totals.groupby("market", sort=False):
        regrets = rows.pivot(index="replication", columns="algorithm", values="cumulative_regret")
        rival = regrets.drop(columns="auto").mean().idxmin()
        yield (
            market,
            f"{mean(regrets.auto):,.0f}",
            f"`{rival}`",
            f"{ratio(regrets.auto, regrets[rival]):.2f}",
        )


def peer_rows(runs):
    for label in sorted(runs.rows.algorithm.unique(), key=lambda label: runs.regret(label).mean()):
        yield f"`{label}`", f"{mean(runs.regret(label)):,.0f}"


if __name__ == "__main__":
    runs = Runs("leaderboard")
    totals = runs.rows[runs.rows.t == runs.horizon]
    totals = totals.assign(market=[Path(path).stem for path in totals.environment])
    print_table(("", *totals.market.unique()), market_rows(totals))
    print()
    print_table(("Market", "Regret of `auto`", "Best other", "`auto` over it"), rival_rows(totals))
    print()
    print_table(("On `peer-market`", "Regret"), peer_rows(Runs("peer-market")))

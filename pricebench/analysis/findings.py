"""Everything that a report says about a study, computed once."""

from functools import cached_property

from pricebench.analysis.comparison import Difference, between_algorithms, between_settings
from pricebench.analysis.ranking import rank_algorithms
from pricebench.analysis.study import Entry, Study
from pricebench.analysis.summary import Record, summarise

TABLES = ("summary", "differences", "setting_differences", "ranking")


class Findings:
    def __init__(self, study: Study) -> None:
        self.study = study

    @cached_property
    def between_algorithms(self) -> list[Difference]:
        return between_algorithms(self.study)

    @cached_property
    def between_settings(self) -> list[Difference]:
        return between_settings(self.study)

    @cached_property
    def against_best(self) -> dict[Entry, Difference]:
        """For every entry but the best at its point."""
        best = {point.ranked[0] for point in self.study.points}
        return {each.entry: each for each in self.between_algorithms if each.reference in best}

    @cached_property
    def summary(self) -> list[Record]:
        """A row per entry, with its difference from the best at its point."""
        rows = []
        for entry in (entry for point in self.study.points for entry in point.ranked):
            difference = self.against_best.get(entry)
            rows.append(
                summarise(entry) | (difference.record() if difference else {"verdict": "lowest"})
            )
        return rows

    @cached_property
    def differences(self) -> list[Record]:
        return [each.entry.values | each.record() for each in self.between_algorithms]

    @cached_property
    def setting_differences(self) -> list[Record]:
        return [
            each.entry.values
            | {f"reference.{key}": value for key, value in each.reference.values.items()}
            | each.record()
            for each in self.between_settings
        ]

    @cached_property
    def ranking(self) -> list[Record]:
        return rank_algorithms(self.study)

"""Lays findings out as a document: the full report, or the summary after a run."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from pricebench.analysis.comparison import Difference
from pricebench.analysis.findings import Findings
from pricebench.analysis.study import Entry, Study
from pricebench.analysis.summary import summarise
from pricebench.reporting import columns
from pricebench.reporting.charts import regret_charts
from pricebench.reporting.columns import Column
from pricebench.reporting.document import Block, Document, Group, Section, Table, grouped
from pricebench.reporting.panels import spread
from pricebench.reporting.verdict import conclusions
from pricebench.reporting.wording import (
    counted,
    interval,
    listed,
    number,
    setting,
    settings,
    short_key,
    shorten,
)

SUMMARY_ROWS = 36


def run_summary(findings: Findings) -> Document:
    """Needs the manifest's facts alone."""
    layout = _Layout(findings, SUMMARY_ROWS)
    return layout.document([layout.ranking(), layout.regret(), layout.privacy()])


def full_report(findings: Findings, max_rows: int) -> Document:
    layout = _Layout(findings, max_rows)
    if not findings.study.points:
        return layout.document([])
    regret = layout.regret()
    regret.blocks.extend(regret_charts(findings.study))
    return layout.document(
        [
            layout.folders(),
            layout.ranking(),
            regret,
            layout.differences(),
            layout.setting_differences(),
            layout.entries(
                "Simple regret, growth and cost",
                columns.LEARNING,
                "Simple regret is per customer, at each share of the horizon. Regret grows as "
                "t^exponent in the second half: 1 is no learning. Volatility is the mean price "
                "move between customers, as a share of the range.",
            ),
            layout.entries(
                "Personalisation and menus",
                columns.PROFIT,
                alpha="Alpha is expected profit minus that of the best single offer for everyone.",
                grid_loss="Grid loss is the part of regret that is due to the menu alone.",
            ),
            layout.entries("Churn and stock", columns.CUSTOMERS, "Means per replication."),
            layout.privacy(),
        ]
    )


class _Layout:
    def __init__(self, findings: Findings, max_rows: int) -> None:
        self.findings, self.study = findings, findings.study
        # Rows that only sample the study get less room than rows that show it all.
        self.max_rows = max_rows if len(self.study.entries) <= max_rows else max_rows // 2
        widest = max((len(point.entries) for point in self.study.points), default=1)
        points, room = self.study.points, max(self.max_rows // widest, 1)
        self.points, self.choice = spread(points, room), "evenly spaced"
        if self.study.only_label and len({entry.arena for entry in self.study.entries}) == 1:
            # Such a sweep is a search for the best settings.
            best = sorted(points, key=lambda point: point.entries[0].regret.mean)[:room]
            kept = {point.entries[0] for point in best}
            self.points = [point for point in points if point.entries[0] in kept]
            self.choice = "those of lowest regret"
        self.records = {entry: summarise(entry) for p in self.points for entry in p.ranked}

    def document(self, sections: list[Section]) -> Document:
        title = f"{shorten(self.study.name, 60)}{_scope(self.study)}"
        filled = [section for section in sections if section.blocks]
        return Document(title, self.study.problems, conclusions(self.findings), filled)

    def regret(self) -> Section:
        return self.entries("Cumulative regret", columns.REGRET, *self._caveats())

    def privacy(self) -> Section:
        return self.entries(
            "Privacy, and mean cumulative regret",
            columns.PRIVACY,
            "Quote epsilon bounds what a customer's own offer tells of their context. Learner "
            "epsilon bounds what the offers to all others tell of that customer's record. Someone "
            "who sees both is bounded by the sum.",
        )

    def entries(
        self, title: str, wanted: Sequence[Column], *notes: str, **column_notes: str
    ) -> Section:
        """A row for each entry that has any of these figures."""
        records = {e: r for e, r in self.records.items() if any(c.key in r for c in wanted)}
        shown = [c for c in wanted if any(c.key in record for record in records.values())]
        if not shown:
            return Section(title, [])
        header = [column.header for column in shown]
        table = self._table(header, records, lambda e: [c.cell(records[e]) for c in shown])
        notes += tuple(column_notes[c.key] for c in shown if c.key in column_notes)
        return Section(title, [table, " ".join(notes)] if notes else [table])

    def differences(self) -> Section:
        shown = [each for each in self.findings.between_algorithms if each.entry in self.records]
        if len(shown) > self.max_rows:
            shown = [each for each in shown if self.findings.against_best[each.entry] is each]
        if not shown:
            return Section("", [])
        rows = []
        for each in shown:
            title = f"Against {each.reference.label}"
            title += f", with {settings(each.entry.values)}" if each.entry.values else ""
            rows.append((title, [each.entry.label, *_cells(each)]))
        table = Table(["algorithm", *_DIFFERENCE], grouped(rows), (0, 3))
        return Section("Differences in regret", [table, _method(shown)])

    def setting_differences(self) -> Section:
        """Algorithms that no setting moves are left out."""
        every = self.findings.between_settings
        rivals: dict[Entry, list[Difference]] = defaultdict(list)
        for each in every:
            rivals[each.reference].append(each)
        moved = [best for best, own in rivals.items() if any(each.estimate.mean for each in own)]
        references = spread(moved, max(self.max_rows // 4, 1))
        rows = []
        for best in references:
            title = f"{best.label}, against its best ({settings(best.values, best.label)})"
            for each in rivals[best][: max(self.max_rows // 4 // len(references), 4)]:
                own = {k: v for k, v in each.entry.values.items() if v != best.values[k]}
                rows.append((title, [settings(own, best.label), *_cells(each)]))
        if not rows:
            return Section("", [])
        cut = f" Shown: the nearest {len(rows):,} of {len(every):,}." * (len(rows) < len(every))
        table = Table(["settings", *_DIFFERENCE], grouped(rows), (0, 3))
        return Section("Differences between settings", [table, _method(every) + cut])

    def ranking(self) -> Section:
        ranking = self.findings.ranking
        rows = [
            [
                r["algorithm"],
                f"{r['normalised_regret']:.3f}",
                f"{r['mean_rank']:.2f}",
                f"{r['wins']:,}",
            ]
            for r in ranking
        ]
        note = (
            "Normalised regret is mean regret over that of the worst ranked algorithm, averaged "
            "with one weight per environment."
        )
        ranked = {record["algorithm"] for record in ranking}
        if absent := [label for label in self.study.labels if label not in ranked]:
            note += f" Not ranked, for not running everywhere: {listed(absent)}."
        table = Table(["algorithm", "normalised\nregret", "mean\nrank", "wins"], [Group("", rows)])
        return Section("Ranking across environments", [table, note] if rows else [])

    def folders(self) -> Section:
        study, blocks = self.study, list[Block]()
        if any(study.differing):
            pairs = spread(list(zip(study.folders, study.differing, strict=True)), self.max_rows)
            rows = [[str(folder.path), settings(own) or "none"] for folder, own in pairs]
            blocks.append(Table(["folder", "settings"], [Group("", rows)], (0, 1)))
            if len(rows) < len(study.folders):
                blocks.append(f"Shown: {len(rows):,} of {len(study.folders):,} folders.")
        if len({folder.manifest.source for folder in study.folders}) > 1:
            blocks.append("These folders were written by different versions of pricebench's code.")
        return Section("Settings that differ", blocks)

    def _table(
        self, header: list[str], entries: Iterable[Entry], cells: Callable[[Entry], list[str]]
    ) -> Table:
        """Algorithms under each point; or, with one algorithm, the longest key's values."""
        if (label := self.study.only_label) and self.study.keys:
            points = self.study.points
            key = max(self.study.keys[::-1], key=lambda key: len({p.values[key] for p in points}))
            rows = []
            for entry in entries:
                held = settings({k: v for k, v in entry.values.items() if k != key}, label)
                title = f"{label}, with {held}" if held else label
                rows.append((title, [setting(entry.values[key]), *cells(entry)]))
            return Table([short_key(key, label), *header], grouped(rows))
        rows = [(settings(e.values), [e.label, *cells(e)]) for e in entries]
        return Table(["algorithm", *header], grouped(rows))

    def _caveats(self) -> Iterator[str]:
        records, points = self.records.values(), self.study.points
        if len(self.points) < len(points):
            yield (
                f"Shown: {len(self.points):,} of {len(points):,} points, {self.choice}. "
                "The CSV report has them all."
            )
        if any(entry.has("stock_outs") for entry in self.records):
            yield "With stock, regret is against the fluid bound, which even the oracle may miss."
        if any(record["share_of_optimal"] is None for record in records):
            yield "Where optimal profit is not positive, a share of it has no meaning."
        if any(record["replications"] == 1 for record in records):
            yield "One replication gives no interval."
        if any(1 < record["replications"] < 5 for record in records):
            yield "Intervals from so few replications are rough, since regret has a heavy tail."


_DIFFERENCE = ("difference", "interval", "verdict")


def _cells(difference: Difference) -> list[str]:
    verdict = difference.verdict + ("" if difference.paired else " (unpaired)")
    return [number(difference.estimate.mean), interval(*difference.interval), verdict]


def _method(differences: list[Difference]) -> str:
    count = differences[0].comparisons
    is_paired = all(each.paired for each in differences)
    pairing = "Paired by replication" + ("." if is_paired else " where customers are shared.")
    if count == 1:
        return f"{pairing} The interval is a 95% t interval."
    return f"{pairing} The intervals hold together at 95%, corrected for {count:,} comparisons."


def _scope(study: Study) -> str:
    horizons = {entry.horizon for entry in study.entries}
    parts = [counted(len(study.labels), "algorithm")] if horizons else []
    if len(study.points) > 1:
        parts.append(counted(len(study.points), "point"))
    if len(horizons) == 1:
        parts.append(counted(horizons.pop(), "customer"))
    return f": {', '.join(parts)}" if parts else ""

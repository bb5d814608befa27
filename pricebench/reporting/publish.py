"""Turns results folders into a report in any format, and into figure files."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from pricebench.analysis.curves import read_study
from pricebench.analysis.findings import Findings
from pricebench.errors import InputError, suggest
from pricebench.reporting.compose import full_report
from pricebench.reporting.data import to_csv, to_json
from pricebench.reporting.document import Picture, Section
from pricebench.reporting.formats import ReportFormat, check_folder, check_output, write_output
from pricebench.reporting.latex import to_latex
from pricebench.reporting.markdown import to_markdown
from pricebench.reporting.terminal import FILE_WIDTH, to_terminal
from pricebench.reporting.wording import printable

if TYPE_CHECKING:
    from pricebench.reporting.figures.gallery import Gallery

# Rows per table. A larger study shows evenly spaced points, and says so.
SCREEN_ROWS = 48
PAGE_ROWS = 120

log = logging.getLogger("pricebench")


class Report:
    def __init__(self, folders: Sequence[str | Path], product: str | None = None) -> None:
        self.study = read_study(folders)
        self.findings, self.product = Findings(self.study), product
        points = [point for folder in self.study.folders for point in folder.manifest.points]
        products = dict.fromkeys(name for point in points for name in point.products)
        if product is not None and product not in products:
            raise InputError(f"There is no product '{product}'. {suggest(product, products)}")

    def for_terminal(self, width: int) -> Text:
        return to_terminal(full_report(self.findings, SCREEN_ROWS), width)

    def render(self, report_format: str) -> bytes:
        match report_format:
            case ReportFormat.CSV:
                text = to_csv(self.findings.summary)
            case ReportFormat.JSON:
                text = to_json(self.findings)
            case ReportFormat.MARKDOWN:
                text = to_markdown(full_report(self.findings, PAGE_ROWS))
            case ReportFormat.LATEX:
                text = to_latex(full_report(self.findings, SCREEN_ROWS))
            case ReportFormat.HTML:
                text = self._page()
            case _:
                text = f"{self.for_terminal(FILE_WIDTH).plain}\n"
        return text.encode()

    def save(
        self, report_format: str, output: Path | None, figures: Path | None, figure_format: str
    ) -> None:
        """Write the report to `output` and its figures into `figures`, where they are given."""
        if output:
            check_output(output)
        if figures:
            check_folder(figures)
        if output:
            write_output(output, self.render(report_format))
            log.info("Wrote %s.", output)
        if figures:
            drawings, omissions = self._gallery
            for drawing in drawings:
                path = figures / f"{drawing.name}.{figure_format}"
                write_output(path, drawing.render(figure_format))
            log.info("%s", " ".join([f"Wrote {len(drawings)} figures to {figures}.", *omissions]))

    def warn(self) -> None:
        """Log what is missing, for a reader who will not see the report's own warning."""
        for problem in self.study.problems:
            log.warning("Warning: %s", printable(problem))

    @cached_property
    def _gallery(self) -> "Gallery":
        from pricebench.reporting.figures.gallery import draw_all

        return draw_all(self.study, self.product)

    def _page(self) -> str:
        from pricebench.reporting.html import settings_section, to_html

        document = full_report(self.findings, PAGE_ROWS)
        drawings, omissions = self._gallery
        if drawings:
            pictures = Section(
                "Figures", [*omissions, *(Picture(d.caption, d.render("svg")) for d in drawings)]
            )
            # In a sweep's report the tables are long, and the figures say more.
            is_long = len(self.study.entries) > SCREEN_ROWS
            document.sections.insert(0 if is_long else len(document.sections), pictures)
        document.sections.append(settings_section(self.study))
        return to_html(document)

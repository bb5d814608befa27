"""A document as one self-contained page."""

from base64 import b64encode
from pathlib import Path

import jinja2
import yaml

from pricebench import __version__
from pricebench.analysis.study import Study
from pricebench.reporting.document import Block, Document, Listing, Section
from pricebench.reporting.panels import spread
from pricebench.reporting.wording import printable, settings
from pricebench.results.folder import Folder

MAX_LISTINGS = 24
MAX_LISTING_LENGTH = 50_000


def to_html(document: Document) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "text": printable,
        "kind": lambda block: type(block).__name__,
        "base64": lambda content: b64encode(content).decode(),
    }
    return templates.get_template("page.html").render(document=document, version=__version__)


def settings_section(study: Study) -> Section:
    listings: list[Block] = [_listing(folder) for folder in spread(study.folders, MAX_LISTINGS)]
    return Section("Settings", listings)


def _listing(folder: Folder) -> Listing:
    manifest, first = folder.manifest, folder.manifest.points[0]
    tree = first.experiment | {
        "replications": max((s.replications for s in first.algorithms.values()), default=0),
        "algorithms": [series.settings for series in first.algorithms.values()],
        "sweep": {
            key: list(dict.fromkeys(point.values[key] for point in manifest.points))
            for key in manifest.swept_keys
        },
    }
    text = yaml.safe_dump(
        _without_unset(tree), sort_keys=False, default_flow_style=None, allow_unicode=True
    )
    if len(text) > MAX_LISTING_LENGTH:
        text = f"{text[:MAX_LISTING_LENGTH]}\n# The rest is in the folder's manifest.json.\n"
    versions = ", ".join(f"{name} {version}" for name, version in manifest.versions.items())
    place = f", at {settings(first.values)}" if first.values else ""
    return Listing(f"{folder.path}{place}", f"# {versions}\n{text}")


def _without_unset(tree: object) -> object:
    if isinstance(tree, dict):
        return {key: _without_unset(v) for key, v in tree.items() if v not in (None, [], {})}
    return [_without_unset(item) for item in tree] if isinstance(tree, list) else tree

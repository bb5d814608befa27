"""Writes docs/reference.md from the settings classes: `python docs/make_reference.py`."""

import json
import re
from collections import Counter
from pathlib import Path

from pricebench.experiment.schema import experiment_schema

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """\
# Reference

Every YAML key and algorithm. [Experiments](experiments.md) explains the file as a whole. A section
that needs no key but `type` can be written as its bare name.

This page is generated from the settings classes. Refresh it with `python docs/make_reference.py`.
"""
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
KINDS = {"integer": "whole number", "string": "text", "boolean": "true or false", "object": "keys"}
# Headings for the choices that go by another word than the first key that takes them.
TITLES = {"alpha": "distributions"}


def forms(node):
    """The alternatives that a value may take, flattened."""
    return [x for each in node["anyOf"] for x in forms(each)] if "anyOf" in node else [node]


def sections_of(node):
    """The names of the sections that a value, or an entry of its list, may be."""
    names = []
    for form in forms(node):
        names += sections_of(form["items"]) if "items" in form else []
        names += [form["$ref"].rpartition("/")[2]] if "$ref" in form else []
    return tuple(dict.fromkeys(names))


class Reference:
    def __init__(self, schema):
        self.sections = schema["$defs"] | {"Experiment": schema}
        self.titles = {}  # by the sections that one key chooses from
        self.gather(("Experiment",), "top level")

    def gather(self, names, key):
        if names and names not in self.titles:
            self.titles[names] = TITLES.get(key, key).replace("_", " ").capitalize()
            for name in names:
                for inner, node in self.sections[name]["properties"].items():
                    self.gather(sections_of(node), inner)

    def text(self):
        blocks = (self.group(names, title) for names, title in self.titles.items())
        return "\n".join([INTRODUCTION, *(block for group in blocks for block in group)])

    def group(self, names, title):
        """One heading, with a table per section. Keys that most have in common stand once."""
        tables = {name: self.rows(self.sections[name]) for name in names}
        counts = Counter(row for rows in tables.values() for row in rows.items())
        shared = dict(reversed([row for row, count in counts.most_common() if count > 2]))
        yield f"## {title}\n"
        for name, rows in tables.items():
            section = self.sections[name]
            if "type" in section["properties"]:
                yield f"### `{section['properties']['type'].get('const', 'module:Class')}`\n"
            yield section["description"] + "\n"
            common = [key for key, row in rows.items() if shared.get(key) == row]
            yield from table(row for key, row in rows.items() if key not in common)
            if common:
                yield f"Shared keys: {', '.join(f'`{key}`' for key in common)}.\n"
        if shared:
            yield f"### Shared keys of {title.lower()}\n"
            yield from table(row for key, row in counts if shared.get(key) == row)

    def rows(self, section):
        rows = {}
        for key, node in section["properties"].items():
            default = json.dumps(node.get("default")).replace('"', "")
            default = "" if default in ("null", "[]") else f"`{default}`"
            default = "required" if key in section.get("required", ()) else default
            meaning = node.get("description", "").replace("|", r"\|")
            rows[key] = f"| `{key}` | {self.value(node)} | {default} | {meaning} |"
        rows.pop("type", None)
        return rows

    def value(self, node):
        words = []
        for form in forms(node):
            if "$ref" in form or ("enum" in form and sections_of(node)):
                title = self.titles[sections_of(node)]
                words.append(f"[{title.lower()}](#{title.lower().replace(' ', '-')})")
            elif "enum" in form:
                words += [f"`{choice}`" for choice in form["enum"]]
            elif "items" in form:
                entries = re.sub(r"\b(number|list)\b", r"\1s", self.value(form["items"]))
                words.append("a list" if words else f"list of {entries}")
            elif form.get("type") != "null":
                bounds = [
                    f"{sign} {form[key]:,.10g}" for key, sign in BOUNDS.items() if key in form
                ]
                kind = form.get("type", "anything")
                words.append(" ".join([KINDS.get(kind, kind), ", ".join(bounds)]).strip())
        return " or ".join(dict.fromkeys(words))


def table(rows):
    if lines := list(rows):
        yield "\n".join(["| Key | Value | Default | Meaning |", "|---|---|---|---|", *lines, ""])


def reference():
    schema = experiment_schema()
    return Reference(schema | {"required": ["horizon", "environment", "algorithms"]}).text()


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")

"""The JSON Schema of an experiment file."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from pricebench.experiment.description import Experiment

# Pydantic's `oneOf` rejects a list that fits two forms, and it leaves some bounds untranslated.
_KEYWORDS = {
    "oneOf": "anyOf",
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
}


def experiment_schema() -> dict[str, Any]:
    """One point's schema, plus what loading resolves before it validates."""
    schema = _standard(Experiment.model_json_schema())
    keys, definitions = schema["properties"], schema["$defs"]
    keys["environment"] = {
        "description": keys["environment"].pop("description"),
        "anyOf": [keys["environment"], {"type": "string"}],
    }
    keys["sweep"] = {
        "description": "Dotted keys, each with a list of values; their cross product is run.",
        "type": "object",
        "additionalProperties": {"type": "array", "minItems": 1},
    }
    keys["format_version"] = {"description": "Written by `fit`.", "type": "integer"}
    # A file may hold an environment alone, or sweep a key instead of setting it.
    del schema["required"]
    schema["if"], schema["else"] = (
        {"required": ["sweep"]},
        {
            "required": ["environment"],
            "dependentRequired": {"horizon": ["algorithms"], "algorithms": ["horizon"]},
        },
    )
    for section in definitions.values():
        if warm_start := section["properties"].get("warm_start"):
            warm_start["anyOf"].insert(0, {"type": "string"})
    # A change names only the keys that change, and a part of a context may be a plain row.
    change = definitions["Change"]["properties"]
    change["demand"] = {"description": change["demand"]["description"], "type": "object"}
    for parts in (
        definitions["Schedule"]["properties"]["phases"],
        definitions["Concat"]["properties"]["parts"],
    ):
        parts["items"] = {"anyOf": [parts["items"], {"type": "array", "items": {"type": "number"}}]}
    return {"$schema": GenerateJsonSchema.schema_dialect} | schema


def _standard(node: Any) -> Any:
    if isinstance(node, dict):
        return {_KEYWORDS.get(key, key): _standard(value) for key, value in node.items()}
    return list(map(_standard, node)) if isinstance(node, list) else node

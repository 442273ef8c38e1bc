"""Checking requests against the discovery documents of the Sheets and Drive APIs, and applying field masks."""

import json
import math
import re
from functools import cache
from importlib.resources import files

import msgspec

SHEETS, DRIVE = (
    json.loads((files("googleapiclient") / f"discovery_cache/documents/{name}.json").read_text("utf-8"))
    for name in ("sheets.v4", "drive.v3")
)
assert SHEETS["schemas"].keys().isdisjoint(DRIVE["schemas"])
SCHEMAS, METHODS = SHEETS["schemas"] | DRIVE["schemas"], SHEETS["resources"]["spreadsheets"]["methods"]
_TYPES = {
    "string": [str],
    "boolean": [bool],
    "integer": [int],
    "number": [int, float],
    "array": [list],
    "object": [dict],
}
_ONE_OF = ("Request", "ExtendedValue", "ColorStyle", "ConditionValue")  # the document does not mark its unions


class Invalid(Exception):
    """Google would answer 400 INVALID_ARGUMENT."""


def require(condition, message):
    if not condition:
        raise Invalid(message)


def _resolved(schema):
    return SCHEMAS[schema["$ref"]] if "$ref" in schema else schema


def check_value(value, schema, path="body"):
    """It sees every cell of every write, so a message is made only when there is a fault."""
    if schema.get("$ref") == "CellFormat":
        _check_format(msgspec.json.encode(value))
        return
    schema = _resolved(schema)
    kind = schema["type"]
    if type(value) not in _TYPES[kind]:
        raise Invalid(f"Invalid value at '{path}': {value!r} is no {kind}")
    if kind == "object":
        if len(value) > 1 and schema.get("id") in _ONE_OF:
            raise Invalid(f"Invalid value at '{path}' (oneof)")
        for name, each in value.items():
            known = schema["properties"].get(name)
            if not known:
                raise Invalid(f"Invalid JSON payload received. Unknown name \"{name}\" at '{path}'")
            if "This field is read-only" in known.get("description", ""):
                raise Invalid(f"{path}.{name} is read-only")
            check_value(each, known, f"{path}.{name}")
    elif kind == "array":
        for index, each in enumerate(value):
            check_value(each, schema["items"], f"{path}[{index}]")
    elif not _is_in_range(value, schema):
        raise Invalid(f"Invalid value at '{path}': {value}")


@cache
def _check_format(encoded):
    """Formats are most of a write, and there are only a few dozen of them."""
    check_value(json.loads(encoded), SCHEMAS["CellFormat"], "a cell's format")


def _is_in_range(value, schema):
    if schema["type"] in ("integer", "number"):
        return abs(value) < 2**31 if schema["format"] == "int32" else math.isfinite(value)
    return "enum" not in schema or value in schema["enum"]


def check_parameters(method, query):
    known = (DRIVE if method["id"].startswith("drive.") else SHEETS)["parameters"] | method["parameters"]
    for name, values in query.items():
        require(name in known and known[name]["location"] == "query", f"Cannot bind query parameter '{name}'")
        require(len(values) == 1 or known[name].get("repeated"), f"'{name}' is repeated")
        allowed = ["true", "false"] if known[name]["type"] == "boolean" else known[name].get("enum", values)
        require(set(values) <= set(allowed), f"Invalid value at '{name}'")
        if "maximum" in known[name]:
            require(int(known[name]["minimum"]) <= int(values[0]) <= int(known[name]["maximum"]), f"Invalid '{name}'")


@cache
def parse_mask(text, root):
    """`a(b,c.d)` as {"a": {"b": {}, "c": {"d": {}}}}. An empty branch stands for the whole field."""
    require(text, "At least one field must be listed in 'fields'.")
    require(text.count("(") == text.count(")"), f"Invalid field mask: {text}")
    tree = {}
    groups = [(tree, SCHEMAS[root])]
    branch, schema = groups[0]
    for token in re.findall(r"[^,().]+|[,()]", text):
        if token == "(":
            groups.append((branch, schema))
        elif token == ")":
            groups.pop()
        elif token == ",":
            branch, schema = groups[-1]
        else:
            require(token in schema.get("properties", ()), f"Invalid field: {token}")
            field = schema["properties"][token]
            branch, schema = branch.setdefault(token, {}), _resolved(field.get("items", field))
    return tree


def select(value, mask):
    """The part of a response that a mask asks for."""
    if not mask or isinstance(value, msgspec.Raw):  # which is masked already
        return value
    if isinstance(value, list):
        return map_distinct(lambda each: select(each, mask), value)
    parts = {name: select(value[name], branch) for name, branch in mask.items() if name in value}
    return {name: part for name, part in parts.items() if part != {}}


def map_distinct(function, items):
    """Calls it once for each object. A formatted column is one cell, 600 times over."""
    distinct = {id(each): each for each in items}
    results = {at: function(each) for at, each in distinct.items()}
    return [results[id(each)] for each in items]


def merged(old, new, mask):
    """A masked field that `new` lacks is cleared. Sending a field outside the mask is always a slip, so it fails."""
    if ignored := new.keys() - mask.keys():
        raise Invalid(f"{sorted(ignored)} would be ignored: not in the mask")
    result = dict(old)
    for name, branch in mask.items():
        if branch:
            result[name] = merged(old.get(name, {}), new.get(name, {}), branch)
        elif name in new:
            result[name] = new[name]
        else:
            result.pop(name, None)
    return result

"""Builds JSON Schemas from the loaders' models, so that the two have the same keys.

Pydantic's own schemas know nothing of variables, of null for absent, or of what validators accept.
"""

import ast
import inspect
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, PlainValidator, WithJsonSchema
from pydantic.fields import FieldInfo

from pytest_schedtest.files.validation import Model, OneOf
from pytest_schedtest.target.features import FEATURES, VENDOR_FEATURE

Schema = dict[str, Any]

NULL: Schema = {"type": "null"}
TEXT: Schema = {"type": ["string", "integer", "boolean"]}
HAS_VARIABLE = r"\$\{"

_TYPES: dict[Any, str] = {str: "string", int: "integer", float: "number", bool: "boolean"}
_BOUNDS = {"ge": "minimum", "le": "maximum"}
_DURATION: Schema = {
    "anyOf": [
        {"type": "string", "pattern": r"^(([0-9]+(\.[0-9]+)?|\.[0-9]+)(ms|s|m|h))+$"},
        {"enum": [0, "0"]},
    ]
}


def ref(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def either(*schemas: Schema) -> Schema:
    choices: list[Schema] = []
    for schema in schemas:
        choices += schema["anyOf"] if list(schema) == ["anyOf"] else [schema]
    return {"anyOf": [one for index, one in enumerate(choices) if one not in choices[:index]]}


def value(*schemas: Schema) -> Schema:
    """Returns a schema that accepts any of the given schemas, or a `${variable}`."""
    return either(*schemas, ref("variable"))


def one_or_more(schema: Schema, *, least: int = 0) -> Schema:
    return either(value(schema), {"type": "array", "items": value(schema), "minItems": least})


def words(choices: Iterable[str]) -> Schema:
    return {"enum": sorted(choices)}


def mapping(
    keys: Mapping[str, Schema], required: Collection[str] = (), descriptions: Mapping[str, str] = {}
) -> Schema:
    """Returns the schema of a mapping with these keys. Optional keys may be null, and a key a variable."""
    properties = {key: value(one) if key in required else value(one, NULL) for key, one in keys.items()}
    for key, description in descriptions.items():
        properties[key]["description"] = description
    closed = {"patternProperties": {HAS_VARIABLE: {}}, "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed} | (
        {"required": required} if required else {}
    )


def model_schema(model: type[BaseModel], *, partial: bool = False, **own: Schema) -> Schema:
    """Returns a model's JSON Schema. `own` adds or replaces keys, and `partial` makes all keys optional."""
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    keys = {key: _schema(field.annotation, field.metadata, partial) for key, field in fields.items()}
    required = [key for key, field in fields.items() if field.is_required() and not partial]
    docstrings = {name: text for base in reversed(model.__mro__) for name, text in _field_docstrings(base)}
    descriptions = {
        f.alias or name: docstrings[name] for name, f in model.model_fields.items() if name in docstrings
    }
    return mapping(keys | own, required, descriptions)


def _field_docstrings(model: type) -> Iterator[tuple[str, str]]:
    """Yields each field's name and docstring. Pydantic could too, but would slow down every import."""
    if issubclass(model, Model):
        (definition,) = ast.parse(inspect.getsource(model)).body
        for statements in pairwise(ast.iter_child_nodes(definition)):
            match statements:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    yield name, text


def _schema(kind: Any, notes: Iterable[Any], partial: bool) -> Schema:  # noqa: FBT001
    notes = [one for note in notes for one in (note.metadata if isinstance(note, FieldInfo) else [note])]
    if get_origin(kind) is Annotated:
        return _schema(kind.__origin__, [*kind.__metadata__, *notes], partial)
    schema = _type_schema(kind, partial)
    for note in notes:
        if isinstance(note, PlainValidator):
            schema = _ACCEPTED.get(note.func.__name__, {})
        elif isinstance(note, OneOf):
            schema = words(note.choices)
        elif isinstance(note, WithJsonSchema):
            schema = dict(note.json_schema or {})
        elif isinstance(note, BeforeValidator):
            schema = _with_other_forms(schema, note.func.__name__)
        else:
            schema = schema | {
                word: getattr(note, bound) for bound, word in _BOUNDS.items() if hasattr(note, bound)
            }
    return schema


def _type_schema(kind: Any, partial: bool) -> Schema:  # noqa: FBT001
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return either(*(_schema(part, (), partial) for part in parts if part is not NoneType))
    if origin is Literal:
        return words(parts)
    if origin is list:
        return {"type": "array", "items": value(_schema(parts[0], (), partial))}
    if origin is dict:
        member = value(_schema(parts[1], (), partial), *([NULL] if partial else []))
        return {"type": "object", "additionalProperties": member}
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return model_schema(kind, partial=partial)
    return {"type": _TYPES[kind]} if kind in _TYPES else {}


def _with_other_forms(schema: Schema, validator: str) -> Schema:
    if validator == "listed":
        return either(schema["items"], schema)
    if validator == "_issues":
        return one_or_more(either(TEXT, schema["items"]))
    return either(schema, *_ALSO_ACCEPTED.get(validator, [{}]))


# The schemas that each validator accepts, by its name. A validator that is not listed accepts anything.
_ACCEPTED: dict[str, Schema] = {
    "_text": TEXT,
    "_mapping": {"type": "object"},
    "_steps": ref("steps"),
    "_template": mapping(
        dict.fromkeys(["apiVersion", "kind"], TEXT)
        | {key: {"type": "object"} for key in ("metadata", "spec", "status")},
    ),
    "_version_range": {"type": ["string", "number", "array"]},
    "check_feature": either(words(FEATURES), {"type": "string", "pattern": f"^{VENDOR_FEATURE.pattern}$"}),
    "check_quantity": {"type": ["string", "number"], "minimum": 0, "pattern": "^[+]?[0-9.]"},
    "parse_duration": _DURATION,
}
_ALSO_ACCEPTED: dict[str, list[Schema]] = {
    "_gate": [mapping({"name": TEXT}, ["name"])],
    "_owner": [{"type": "string"}],
    "_priority": [],
    "_range": [{"type": "integer", "minimum": 0}],
    "_seconds": [_DURATION],
    "_spelled_out": [words(["bind", "evict"])],
    "_taint": [{"type": "string"}],
}

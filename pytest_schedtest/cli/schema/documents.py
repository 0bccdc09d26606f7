"""The schemas of a scenario and of a target."""
# ruff: noqa: SLF001 - the forms of the steps are what is described

from pytest_schedtest.cli.schema.meanings import MEANINGS
from pytest_schedtest.cli.schema.shapes import (
    HAS_VARIABLE,
    NULL,
    TEXT,
    Schema,
    either,
    mapping,
    model_schema,
    one_or_more,
    ref,
    value,
    words,
)
from pytest_schedtest.cluster.controllers import CONTROLLERS
from pytest_schedtest.harness.conditions import Condition
from pytest_schedtest.harness.spec import INVARIANTS, Spec
from pytest_schedtest.harness.steps import VERBS, delete, fault, lifecycle, patch, permit, release, shorthands
from pytest_schedtest.proxy.faults.fault import REQUEST_ACTIONS, WATCH_ACTIONS
from pytest_schedtest.target.model import Target

_OBJECT: Schema = {"type": "object"}
_BESIDE = ("within", "for", "as")


def scenario_schema() -> Schema:
    cases = {"type": "object", "minProperties": 1, "additionalProperties": either(_OBJECT, NULL)}
    schema = model_schema(
        Spec,
        apiVersion=words(["sched.test/v1"]),
        kind=words(["Scenario"]),
        cases=cases,
        controllers=one_or_more(words(CONTROLLERS)),
        always=one_or_more(ref("condition"), least=1),
        waive=mapping(dict.fromkeys(INVARIANTS, TEXT)),
        steps={**ref("steps"), "type": "array", "minItems": 1},
    )
    required = ["apiVersion", "kind", "id", "steps"]
    for key in required:
        schema["properties"][key]["anyOf"] = [
            one for one in schema["properties"][key]["anyOf"] if one != NULL
        ]
    return {"title": "schedtest scenario", **schema, "required": required, "$defs": _definitions()}


def target_schema() -> Schema:
    runnable = {"type": "object", "anyOf": [{"required": ["command"]}, {"required": ["image"]}]}
    whole = {
        "required": ["apiVersion", "kind", "name"],
        "properties": {
            "components": {"additionalProperties": runnable},
            "images": {"additionalProperties": {"required": ["command"]}},
            "permit": {"required": ["driver"]},
        },
    }
    return {
        "title": "schedtest target",
        **model_schema(Target, partial=True),
        "if": {"required": ["extends"], "properties": {"extends": {"type": "string"}}},
        "else": whole,
        "$defs": _definitions(),
    }


def _definitions() -> dict[str, Schema]:
    condition = model_schema(Condition, match=_OBJECT)
    verbs = _verbs()
    step = mapping({verb: verbs[verb] for verb in VERBS}, topic="step")
    for verb in VERBS:
        step["properties"][verb]["anyOf"].remove(NULL)
    step["properties"] |= {key: condition["properties"][key] for key in _BESIDE}
    computed = {"not": {"propertyNames": {"not": {"pattern": HAS_VARIABLE}}}}
    step["oneOf"] = [*({"required": [verb]} for verb in VERBS), computed]
    return {
        "variable": {"type": "string", "pattern": HAS_VARIABLE, "description": "Text with a ${variable}."},
        "steps": {"type": "array", "items": value(ref("step"), ref("steps"))},
        "step": step,
        "condition": condition | {"minProperties": 1},
        "creation": _creation(),
    }


def _verbs() -> dict[str, Schema]:
    call = {"type": "object", "minProperties": 1, "maxProperties": 1}
    bodies = {
        "create": ref("creation"),
        "patch": model_schema(patch._Form, "patch"),
        "delete": model_schema(delete._Form, "delete"),
        "expect": ref("condition"),
        "stays": ref("condition"),
        "fault": model_schema(fault._Form, "fault", do=words(REQUEST_ACTIONS + WATCH_ACTIONS)),
        "release": either(TEXT, model_schema(release._Form, "release")),
        "permit": model_schema(permit._Form, "permit"),
        "stop": either(TEXT, model_schema(lifecycle._Form)),
        "start": either(TEXT, model_schema(lifecycle._StartForm)),
        "restart": either(TEXT, model_schema(lifecycle._Form)),
        "run": either(TEXT, model_schema(lifecycle._RunForm, "run")),
        "do": either({"type": "string"}, call | {"additionalProperties": value(_OBJECT, NULL)}),
    }
    return {verb: one_or_more(body, least=1) for verb, body in bodies.items()}


def _creation() -> Schema:
    extras = {"count": {"type": "integer", "minimum": 0}, "as": TEXT}
    forms = (shorthands.PodForm, shorthands.NodeForm, shorthands.NamespaceForm, shorthands.FileForm)
    manifest = {
        "type": "object",
        "required": ["apiVersion", "kind", "metadata"],
        "description": MEANINGS["manifest"],
    }
    return either(*(model_schema(form, "create", partial=False, **extras) for form in forms), manifest)

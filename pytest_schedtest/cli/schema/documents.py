"""The schemas of a scenario and of a target."""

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
from pytest_schedtest.files.validation import Model
from pytest_schedtest.harness.model.conditions import Condition
from pytest_schedtest.harness.model.errors import Invariant
from pytest_schedtest.harness.model.header import ScenarioHeader
from pytest_schedtest.harness.steps.base import VERBS, Step
from pytest_schedtest.harness.steps.reading import KEYS_BESIDE_VERB
from pytest_schedtest.target.model import Target

_OBJECT: Schema = {"type": "object"}


def scenario_schema() -> Schema:
    cases = {"type": "object", "minProperties": 1, "additionalProperties": either(_OBJECT, NULL)}
    schema = model_schema(
        ScenarioHeader,
        apiVersion=words(["sched.test/v1"]),
        kind=words(["Scenario"]),
        cases=cases,
        always=one_or_more(ref("condition"), least=1),
        waive=mapping(dict.fromkeys(Invariant, TEXT)),
        steps={**ref("steps"), "type": "array", "minItems": 1},
    )
    schema["properties"]["cases"]["description"] = "One test each: a name, and the variables that it sets."
    schema["properties"]["steps"]["description"] = "Each step is one verb and what it acts on."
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
    condition = model_schema(Condition)
    bodies = {verb: one_or_more(_body_of(kind), least=1) for verb, kind in VERBS.items()}
    step = mapping(bodies, descriptions={verb: kind.__doc__ or "" for verb, kind in VERBS.items()})
    for verb in VERBS:
        step["properties"][verb]["anyOf"].remove(NULL)
    step["properties"] |= {key: condition["properties"][key] for key in KEYS_BESIDE_VERB}
    has_variable_key = {"not": {"propertyNames": {"not": {"pattern": HAS_VARIABLE}}}}
    step["oneOf"] = [*({"required": [verb]} for verb in VERBS), has_variable_key]
    return {
        "variable": {"type": "string", "pattern": HAS_VARIABLE, "description": "Text with a ${variable}."},
        "steps": {"type": "array", "items": value(ref("step"), ref("steps"))},
        "step": step,
        "condition": condition | {"minProperties": 1},
    }


def _body_of(step: type[Step]) -> Schema:
    """Returns the schema of what a file may write under a step's verb."""
    own = model_schema(step)

    def with_own_keys(form: type[Model] | Schema) -> Schema:
        if isinstance(form, dict) or form is Condition:
            return form if isinstance(form, dict) else ref("condition")
        schema = model_schema(form)
        return schema | {"properties": schema["properties"] | own["properties"]}

    if step.forms:
        return either(*map(with_own_keys, step.forms))
    return either(TEXT, own) if step.text_key else own

"""`schedtest schema`: prints JSON Schemas, for editors."""

import json
from typing import Any

from pytest_schedtest.cli.console import Parser, say
from pytest_schedtest.cli.schema.documents import scenario_schema, target_schema
from pytest_schedtest.report.model import Report

_EPILOG = """\
Save one, and name it on a YAML file's first line:
  schedtest schema scenario > scenario.schema.json
  # yaml-language-server: $schema=scenario.schema.json

A schema knows keys and types. `schedtest lint` checks the rest."""
_SCHEMAS = {"scenario": scenario_schema, "target": target_schema, "report": Report.model_json_schema}


def main(argv: list[str]) -> int:
    parser = Parser("schema", "Print the JSON Schema of a scenario, a target or report.json.", _EPILOG)
    parser.add_argument("kind", type=str.lower, choices=_SCHEMAS, help="which")
    say(json.dumps(schema_of(parser.parse_args(argv).kind), indent=2))
    return 0


def schema_of(kind: str) -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_SCHEMAS[kind]()}

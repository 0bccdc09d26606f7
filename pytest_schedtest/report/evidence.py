"""Builds the evidence files of a failed scenario: its requests, its objects and its logs."""

import io
import re
from typing import Any

import orjson
from ruamel.yaml import YAML

from pytest_schedtest.harness.results.snapshot import ScenarioSnapshot
from pytest_schedtest.harness.results.verdict import ScenarioResult
from pytest_schedtest.kube.objects import Obj, merge_patch
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.report.trace import build_timeline

FINDING = "finding.txt"
HISTORY = "history.json"
OBJECTS = "objects.yaml"
LOGS = "logs"

MOST_OBJECTS = 1000
MOST_REQUESTS = 20_000

_CALL_FIELDS = (
    "by",
    "verb",
    "path",
    "group",
    "resource",
    "subresource",
    "namespace",
    "name",
    "node",
    "fault",
)


def evidence_files(snapshot: ScenarioSnapshot, result: ScenarioResult) -> dict[str, str]:
    """Returns the text of each evidence file by its path, without credentials or the data of Secrets."""
    redactor = snapshot.redactor
    objects = redactor.texts([redactor.without_data(obj) for obj in result.objects[:MOST_OBJECTS]])
    timeline = build_timeline(snapshot, result.moment, most=MOST_REQUESTS)
    history = {
        "namespace": snapshot.namespaces.own,
        "failedAt": timeline.failed_at,
        "requests": [redactor.texts(_request(snapshot, call)) for call in snapshot.calls[-MOST_REQUESTS:]],
        "events": [event.model_dump(exclude_defaults=True) for event in timeline.events],
    }
    return {
        HISTORY: orjson.dumps(history, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode(),
        OBJECTS: _as_yaml(objects, len(result.objects)),
        **{f"{LOGS}/{file_name(name)}.log": "\n".join([*lines, ""]) for name, lines in snapshot.logs.items()},
    }


def file_name(text: str) -> str:
    """Returns a name that is safe on any file system, and in a URL."""
    return re.sub(r"[^-\w.]+", "-", text, flags=re.ASCII)[:120].strip("-.") or "unnamed"


def _request(snapshot: ScenarioSnapshot, call: Call) -> dict[str, Any]:
    def since(moment: float | None) -> float | None:
        return moment and round(moment - snapshot.began, 4)

    fields = {
        "at": since(call.began),
        "until": since(call.ended),
        **{name: getattr(call, name) for name in _CALL_FIELDS},
        "status": call.status,
        "serverStatus": call.outcome,
        "remark": call.remark,
    }
    return {name: value for name, value in fields.items() if value not in ("", None)}


def _as_yaml(objects: list[Obj], total: int) -> str:
    text = io.StringIO()
    text.write(f"# {len(objects)} of the scenario's {total} objects, as they were when it ended.\n")
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style = False
    yaml.dump_all([merge_patch(obj, {"metadata": {"managedFields": None}}) for obj in objects], text)
    return text.getvalue()

"""The files that go with a failure."""

import io
import re
from typing import Any

import orjson
from ruamel.yaml import YAML

from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.verdict import Outcome
from pytest_schedtest.kube.objects import Obj, merge_patch
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.report.trace import trace

FINDING = "finding.txt"
HISTORY = "history.json"
OBJECTS = "objects.yaml"
LOGS = "logs"

MOST_OBJECTS = 1000
MOST_REQUESTS = 20_000
MOST_LOG_LINES = 5000

_EARLIER_LINES = 50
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


def gather(run: Run, outcome: Outcome) -> dict[str, str]:
    """Texts by their path, without credentials or the data of Secrets."""
    redactor = run.site.proxy.redactor
    objects = redactor.texts([redactor.without_data(obj) for obj in outcome.objects[:MOST_OBJECTS]])
    timeline = trace(run, outcome.moment, most=MOST_REQUESTS)
    history = {
        "namespace": run.namespace,
        "failedAt": timeline.failed_at,
        "requests": [redactor.texts(_request(run, call)) for call in run.history.calls[-MOST_REQUESTS:]],
        "events": [event.model_dump(exclude_defaults=True) for event in timeline.events],
    }
    return {
        HISTORY: orjson.dumps(history, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode(),
        OBJECTS: _as_yaml(objects, len(outcome.objects)),
        **_logs(run),
    }


def file_name(text: str) -> str:
    """Fit for any file system, and for a URL."""
    return re.sub(r"[^-\w.]+", "-", text, flags=re.ASCII)[:120].strip("-.") or "unnamed"


def _request(run: Run, call: Call) -> dict[str, Any]:
    def since(moment: float | None) -> float | None:
        return moment and round(moment - run.record.began, 4)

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


def _logs(run: Run) -> dict[str, str]:
    deployed = {f"pod-{name}": component for name, component in run.deployed.components.items()}
    logs = {}
    for name, component in {**run.stage.components, **deployed}.items():
        own = component.tail(MOST_LOG_LINES, since=run.log_marks.get(name, 0))
        earlier = component.tail(len(own) + _EARLIER_LINES)[: -len(own) or None]
        lines = [*earlier, "--- the scenario began here ---", *own] if earlier else own
        logs[f"{LOGS}/{file_name(name)}.log"] = "".join(f"{line}\n" for line in lines)
    return logs

"""A conftest.py that writes to requests.jsonl each request that RBAC let through, as the proxy saw it."""

import json
from pathlib import Path

from pytest_schedtest.proxy.recording.callers import Caller

FILE = Path(__file__).with_name("requests.jsonl")
note = Caller.note


def note_and_write(caller, call):
    note(caller, call)
    if call.outcome and not call.is_denied:
        resource = "/".join(filter(None, [call.resource, call.subresource]))
        # A server-side apply that makes an object needs `create` as well as `patch`.
        verbs = [call.verb, "create"] if call.made_object else [call.verb]
        with FILE.open("a", encoding="utf-8") as file:
            file.writelines(
                json.dumps([call.by, verb, call.group, resource, call.name]) + "\n" for verb in verbs
            )


Caller.note = note_and_write

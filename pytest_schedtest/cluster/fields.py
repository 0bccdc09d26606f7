"""The fields with which a target or a scenario asks for feature gates, APIs and controllers.

They are apart from the code that starts a cluster, which should not wait for pydantic to be imported.
"""

import re
from typing import Annotated

from pydantic import AfterValidator

from pytest_schedtest.cluster.controllers import CONTROLLERS
from pytest_schedtest.files.scalars import Text
from pytest_schedtest.files.validation import KeyProblemError, OneOf

_GATE = re.compile(r"[A-Z][A-Za-z0-9]*")
_API = re.compile(r"(?:[-a-z0-9.]+/)?v[0-9]+(?:(?:alpha|beta)[0-9]+)?(?:/[a-z]+)?|api/(?:all|ga|beta|alpha)")


def check_feature_gates(gates: dict[str, bool]) -> dict[str, bool]:
    for name in gates:
        if not _GATE.fullmatch(name):
            raise KeyProblemError(name, f"{name!r} is not a feature gate; write it like DRADeviceTaints")
    return gates


def check_runtime_config(versions: dict[str, bool]) -> dict[str, bool]:
    for name in versions:
        if not _API.fullmatch(name):
            raise KeyProblemError(name, f"{name!r} is not an API; write it like resource.k8s.io/v1beta1")
    return versions


FeatureGates = Annotated[dict[str, bool], AfterValidator(check_feature_gates)]
RuntimeConfig = Annotated[dict[str, bool], AfterValidator(check_runtime_config)]
ControllerName = Annotated[Text, OneOf(CONTROLLERS, "controller")]

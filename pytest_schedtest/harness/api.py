"""The object that the `schedtest` fixture gives a test."""

import inspect
from pathlib import Path
from typing import TYPE_CHECKING, Any, final

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.located import Map
from pytest_schedtest.files.validation import file_key
from pytest_schedtest.harness.runner.scenario_runner import ScenarioRunner
from pytest_schedtest.harness.session.loop_thread import LoopThread
from pytest_schedtest.harness.steps.reading import WrittenStep
from pytest_schedtest.process.scratch import make_scratch, remove_scratch

if TYPE_CHECKING:
    from kubernetes.client import ApiClient

_DURATIONS = ("within", "for")


@final
class Schedtest:
    """The `schedtest` fixture's object, with one method for each step of a scenario file.

    A method takes its step's keys as keywords, as one mapping, or as a list of mappings. Keywords are in
    snake case, and Python's reserved words end with an underscore: `bound_to`, `is_`, `for_`, `as_`.
    A step that fails raises AssertionError.
    """

    def __init__(self, runner: ScenarioRunner, loop: LoopThread) -> None:
        self._runner = runner
        self._loop = loop
        self._client: ApiClient | None = None

    @property
    def namespace(self) -> str:
        """The namespace that was created for this test."""
        return self._runner.state.namespaces.own

    @property
    def scheduler_name(self) -> str:
        """The `schedulerName` that a pod needs if it is created through `api_client`."""
        return self._runner.state.target.scheduler_name

    @property
    def api_client(self) -> "ApiClient":
        """The official Kubernetes client, with admin rights. Faults skip it; its writes are undone."""
        from kubernetes.client import ApiClient, Configuration  # noqa: PLC0415 - it is slow to load

        if self._client is None:
            proxy, token = self._runner.cluster.proxy, self._loop.call(self._runner.admit_test_client)
            self._scratch = make_scratch("client")
            (self._scratch / "ca.pem").write_bytes(proxy.authority.pem)
            configuration = Configuration(host=proxy.url)
            configuration.ssl_ca_cert, configuration.proxy = str(self._scratch / "ca.pem"), None
            self._client = ApiClient(configuration, "Authorization", f"Bearer {token}")
        return self._client

    def create(self, what: Any = None, /, **keys: Any) -> Any:
        """Creates objects. Returns the object, or a list of them."""
        return self._step("create", what, keys)

    def patch(self, what: Any = None, /, **keys: Any) -> Any:
        """Patches objects. Returns the object, or a list of them."""
        return self._step("patch", what, keys)

    def resize(self, what: Any = None, /, **keys: Any) -> Any:
        """Changes a pod's requests in place. Returns the pod."""
        return self._step("resize", what, keys)

    def delete(self, what: Any = None, /, **keys: Any) -> None:
        self._step("delete", what, keys)

    def expect(self, what: Any = None, /, **keys: Any) -> Any:
        """Waits until conditions are true. Returns the first object that satisfied each condition."""
        return self._step("expect", what, keys)

    def stays(self, what: Any = None, /, **keys: Any) -> Any:
        return self._step("stays", what, keys)

    def fault(self, what: Any = None, /, **keys: Any) -> Any:
        """Makes the proxy disturb requests or watches. Returns the fault's name, which `release` takes."""
        return self._step("fault", what, keys)

    def release(self, what: Any = None, /, **keys: Any) -> None:
        self._step("release", {"fault": what} if isinstance(what, str) else what, keys)

    def permit(self, what: Any = None, /, **keys: Any) -> None:
        self._step("permit", what, keys)

    def stop(self, component: str = "scheduler") -> None:
        self._step("stop", component, {})

    def start(self, component: str = "scheduler", *, replica: str | None = None) -> None:
        self._step("start", {"component": component, "replica": replica}, {})

    def restart(self, component: str = "scheduler") -> None:
        self._step("restart", component, {})

    def run(self, component: str, *, params: dict[str, Any] | None = None, fails: bool = False) -> None:
        self._step("run", {"component": component, "params": params, "fails": fails}, {})

    def do(self, name: str, /, **arguments: Any) -> None:
        self._step("do", {name: arguments}, {})

    def _step(self, verb: str, what: Any, keys: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        caller = inspect.stack(0)[2]
        place = Place(Path(caller.filename).absolute(), caller.lineno)
        body = what if verb == "do" else _body(_plain(what), _plain(keys), place)
        return self._loop.run(self._runner.perform(WrittenStep(verb, body, place)))

    def _perform_file(self, steps: list[WrittenStep], variables: dict[str, Any], place: Place | None) -> None:
        """Performs the steps of a scenario file, with the variables of one of its cases."""
        self._runner.state.variables.case, self._runner.file_place = variables, place
        for step in steps:
            self._loop.run(self._runner.perform(step))

    def _close(self) -> None:
        if self._client is not None:
            self._client.close()  # type: ignore[no-untyped-call]
            self._client.rest_client.pool_manager.clear()
            remove_scratch(self._scratch)


def _plain(value: Any) -> Any:
    """Turns paths, tuples and the official client's models into JSON values."""
    if isinstance(value, dict):
        return {key: _plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if type(value).__module__.startswith("kubernetes."):
        with ApiClient() as client:
            return client.sanitize_for_serialization(value)
    return str(value) if isinstance(value, Path) else value


def _body(what: Any, keys: dict[str, Any], place: Place) -> Any:
    """Converts the arguments of a `Schedtest` method to the body of a step in a scenario file."""
    if isinstance(what, list):
        return [_body(item, keys, place) for item in what]
    if not isinstance(what, dict | None):
        if keys:
            raise InputError(f"give a mapping or keywords, not {what!r} beside keywords", place)
        return what
    body = Map(place)
    for key, value in {**(what or {}), **keys}.items():
        seconds = file_key(key) in _DURATIONS and isinstance(value, int | float)
        body.put(file_key(key), f"{value:f}".rstrip("0").rstrip(".") + "s" if seconds else value, place)
    return body

"""`schedtest lint`: checks scenario and target files, with no cluster."""

import os
import re
from contextlib import suppress
from pathlib import Path

from pytest_schedtest.cli.catalogue import scenarios_of
from pytest_schedtest.cli.console import BAD_SCENARIO, USAGE, Parser, counted, say
from pytest_schedtest.files.errors import InputError, Place, suggest
from pytest_schedtest.files.located import place_of
from pytest_schedtest.files.reader import MAX_FILE_BYTES, read_documents
from pytest_schedtest.files.shipped import TARGETS, suite_names, target_names
from pytest_schedtest.report.model import name_of_test
from pytest_schedtest.scenario.checks import check_target
from pytest_schedtest.scenario.loading import Scenario, load_scenarios
from pytest_schedtest.scenario.warnings import find_warnings
from pytest_schedtest.target.loading import load_target
from pytest_schedtest.target.model import KnownIssue, Target

_DESCRIPTION = """\
Check scenario and target files as pytest would, with no cluster and no download.
A folder is searched for *.sched.yaml, and for other YAML files of either kind."""
_EPILOG = """\
exit status: 0 no errors; 1 warnings, under --strict; 2 a bad scenario file;
4 a bad target file or path; 5 there was nothing to check"""
_WARNINGS = 1
_NOTHING_TO_CHECK = 5
_SCENARIO_NAMES = (".sched.yaml", ".sched.yml")
_KIND = re.compile(r"""(?:^|[{,]\s*)["']?kind["']?\s*:\s*["']?(Scenario|Target)\b""", re.MULTILINE)
_TARGET_KEY = re.compile(r"^(components|extends|schedulerName)\s*:", re.MULTILINE)
_NOT_SEARCHED = ("node_modules", "__pycache__")


def main(argv: list[str]) -> int:
    parser = Parser("lint", _DESCRIPTION, _EPILOG)
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a file or a folder (default: this folder)")
    parser.add_option("target", action="append", metavar="NAME|FILE", help="a target; repeatable")
    parser.add_option("strict", action="store_true", help="a warning fails too")
    options = parser.parse_intermixed_args(argv)
    lint = _Linter()
    for name in options.target or ():
        lint.check(_locate(name), as_target=True)
    for name in options.paths or ([] if options.target else ["."]):
        lint.search(_locate(name))
    lint.cross_check()
    if not lint.seen and not lint.errors:
        say("found no scenario or target file; a scenario's name ends with .sched.yaml")
        return _NOTHING_TO_CHECK
    tally = f"{counted(len(lint.errors), 'error')}, {counted(lint.warnings, 'warning')}"
    say(f"checked {counted(len(lint.seen), 'file')}: {tally}")
    return max(lint.errors, default=_WARNINGS if options.strict and lint.warnings else 0)


class _Linter:
    """Checks scenario and target files, and prints each problem as it is found."""

    def __init__(self) -> None:
        self.seen: set[str] = set()
        self.errors: list[int] = []
        """The exit status that each error calls for."""
        self.warnings = 0
        self._scenarios: dict[str, Scenario] = {}
        self._checked: list[Scenario] = []
        self._targets: dict[Path, Target] = {}

    def search(self, path: Path) -> None:
        if not os.path.isdir(path):  # noqa: PTH112 - never raises
            self.check(path)
            return
        for folder, folders, names in os.walk(path, onerror=self._unreadable):
            folders[:] = sorted(name for name in folders if _is_searched(Path(folder, name)))
            for file in (Path(folder, name) for name in sorted(names)):
                if file.name.endswith(_SCENARIO_NAMES) or _is_schedtest_file(file):
                    self.check(file)

    def check(self, path: Path, *, as_target: bool = False) -> None:
        if not os.path.lexists(path):
            self._fail(InputError("there is no such file or folder; check the path", Place(path)), USAGE)
            return
        if os.path.realpath(path) in self.seen:
            return
        self.seen.add(os.path.realpath(path))
        is_target = as_target or _is_target(path)
        try:
            if is_target:
                self._check_target(path)
            else:
                self._check_scenarios(path)
        except InputError as error:
            located = InputError(error.problem, error.place or Place(path))
            if located.place and os.path.realpath(located.place.path) != os.path.realpath(path):
                located.problem += f" (read for {Place(path)})"
            self._fail(located, USAGE if is_target else BAD_SCENARIO)

    def cross_check(self) -> None:
        """Warns of problems that span scenario and target files. Call it after every file is checked."""
        for scenario in self._checked:
            for place, problem in find_warnings(scenario, list(self._targets.values())):
                self._warn(place, problem)
        for path, target in self._targets.items():
            written = read_documents(path)[0].get("knownIssues")
            keys = [key for key in target.known_issues if isinstance(written, dict) and key in written]
            tests = self._tests() if keys else []
            for key in keys:
                alone = target.model_copy(update={"known_issues": {key: [KnownIssue(reason="")]}})
                if not any(alone.known_issue(test, case, (1, 0, 0)) for test, case in tests):
                    names = [name_of_test(test, case) if "[" in key else test for test, case in tests]
                    remedy = suggest(key, names)
                    remedy = remedy if remedy.endswith("?") else "see `schedtest list scenarios`"
                    problem = f"the known issue {key!r} matches no built-in test, and none checked here"
                    self._warn(place_of(written, key), f"{problem}; {remedy}")

    def _tests(self) -> list[tuple[str, str]]:
        built_in = (scenario for suite in suite_names() for scenario in scenarios_of(suite))
        return [(one.id, case.name) for one in (*built_in, *self._scenarios.values()) for case in one.cases]

    def _check_target(self, path: Path) -> None:
        target = load_target(str(path), path.parent, bare=False)
        check_target(target)
        self._targets[path] = target

    def _check_scenarios(self, path: Path) -> None:
        scenarios = load_scenarios(path, eager=True)
        self._checked += scenarios
        if not scenarios:
            self._warn(Place(path, 1), "it holds no scenario; write one, or remove the file")
        elif not path.name.endswith(_SCENARIO_NAMES):
            self._warn(Place(path, 1), f"pytest will not collect it; name it {path.stem}.sched.yaml")
        for scenario in scenarios:
            if (first := self._scenarios.setdefault(scenario.id, scenario)) is not scenario:
                problem = f"duplicate id {scenario.id!r}, first at {first.place}"
                self._warn(scenario.place, f"{problem}; rename one, or a known issue will name both")

    def _unreadable(self, error: OSError) -> None:
        problem = f"can't read it ({error.strerror}); check its permissions"
        self._fail(InputError(problem, Place(Path(error.filename))), USAGE)

    def _fail(self, error: InputError, status: int) -> None:
        self.errors.append(status)
        say(f"{error.place}: error: {error.problem}".replace("\n", "\\n"))

    def _warn(self, place: Place | None, problem: str) -> None:
        self.warnings += 1
        say(f"{place}: warning: {problem}".replace("\n", "\\n"))


def _locate(name: str) -> Path:
    if name in target_names() and not os.path.lexists(name):
        return TARGETS / f"{name}.yaml"
    if not name:
        raise InputError("a path is empty; name a file or a folder")
    return Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 - never raises


def _is_searched(folder: Path) -> bool:
    is_venv = os.path.exists(folder / "pyvenv.cfg")  # noqa: PTH110 - never raises
    return not (folder.name.startswith(".") or folder.name in _NOT_SEARCHED or is_venv)


def _is_schedtest_file(path: Path) -> bool:
    """Returns whether a file looks like a scenario or a target. It is not parsed, as it may be broken."""
    text = _read_leniently(path) if path.suffix in (".yaml", ".yml") else ""
    return bool(_KIND.search(text) and ("sched.test/" in text or _TARGET_KEY.search(text)))


def _is_target(path: Path) -> bool:
    if path.name.endswith(_SCENARIO_NAMES):
        return False
    text = _read_leniently(path)
    kind = _KIND.search(text)
    return kind[1] == "Target" if kind else not re.search(r"^steps\s*:", text, re.MULTILINE)


def _read_leniently(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(MAX_FILE_BYTES).replace(b"\0", b"").decode("utf-8-sig", "ignore")
    return ""

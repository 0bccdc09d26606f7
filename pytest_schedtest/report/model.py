"""The model of report.json."""

from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, field_validator

from pytest_schedtest.files.errors import printable
from pytest_schedtest.files.validation import file_key

VerdictName = Literal["passed", "failed", "advisory", "known", "blocked", "unsupported", "error"]
Status = Literal["success", "partial", "failure"]

VERDICTS: tuple[VerdictName, ...] = get_args(VerdictName)


def printable_data(value: Any) -> Any:
    """Returns plain data with the control characters and lone surrogates of every string escaped."""
    if isinstance(value, dict):
        return {printable_data(key): printable_data(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(printable_data, value))
    return printable(value) if isinstance(value, str) else value


class JsonModel(BaseModel):
    """The base of the report's JSON models. Ignores unknown keys, so that a later release can add some."""

    model_config = ConfigDict(
        alias_generator=file_key, populate_by_name=True, frozen=True, allow_inf_nan=False, defer_build=True
    )


class ReportModel(JsonModel):
    """A JSON model that escapes control characters in its strings, so that every output can show them."""

    @field_validator("*")
    @classmethod
    def _escape(cls, value: Any) -> Any:
        return printable_data(value)


class Failure(ReportModel):
    """Why a test did not pass."""

    step: str = Field("", description="The step that failed, as written.")
    file: str = Field("", description="The file of the step, or else of the scenario.")
    line: int = 0
    message: str = Field("", description="The reason, in one line.")
    finding: str = Field("", description="The whole finding, as the terminal shows it.")
    cause: str = Field("", description="What other failures may share, such as the scheduler's own reason.")


class Phases(JsonModel):
    """The seconds that a test spent in each phase."""

    start_up: float = Field(
        0, description="Starting the cluster, the controllers and the target's processes."
    )
    steps: float = Field(0, description="Making the changes, and waiting for what is expected.")
    catching_up: float = Field(0, description="Waiting for changes to be delivered, and for canaries.")
    back_off: float = Field(0, description="Waiting for the target's maxBackoff and retryPeriod to pass.")
    settle: float = Field(0, description="Waiting for the target's settle to pass.")
    clean_up: float = Field(0, description="Removing the test's objects.")


class Result(ReportModel):
    """One run of one test on one target."""

    id: str = Field(description="If two tests of a suite share an id, it starts with the file and class.")
    case: str = Field("", description="Empty for a scenario without cases.")
    target: str
    suite: str = Field(description="A built-in suite, or the folder of a scenario of your own.")
    level: Literal["must", "should"] = "must"
    verdict: VerdictName
    seconds: float = Field(0, description="The duration, including set-up and clean-up.")
    phases: Phases | None = Field(None, description="What the duration was spent on.")
    failure: Failure | None = Field(None, description="Set for failed, advisory, known and error.")
    title: str = ""
    references: list[str] = Field(default_factory=list, description="Where the rule is written.")
    round: int = Field(1, description="Counts from 1 under --schedtest-repeat.")
    reason: str = Field("", description="Why a test is unsupported or blocked, or a known issue's reason.")
    blocked_by: str = Field("", description="For a blocked test, the basic test that failed.")
    note: str = Field("", description="What qualifies the verdict, like where a permit driver held the pod.")
    withheld: bool = Field(
        default=False, description="Unsupported, though the target claims its features: a gap in the report."
    )
    unexpected_pass: bool = Field(
        default=False,
        description="It passed, but is listed as a known issue. The verdict is failed for that reason alone, "
        "or passed on a release that the list was not checked on.",
    )
    evidence: str = Field("", description="The evidence folder, relative to the report's folder.")

    @property
    def name(self) -> str:
        return name_of_test(self.id, self.case)

    @property
    def message(self) -> str:
        return self.failure.message if self.failure else ""


class Suite(ReportModel):
    """The status and the verdict counts of one suite on one target."""

    name: str
    target: str
    status: Status = Field(
        description="failure: a test failed, or is a known issue. partial: none did, but one was not run, "
        "was blocked, was withheld or ended in an error, or none was judged. success: anything else."
    )
    counts: dict[VerdictName, int] = Field(default_factory=dict)
    not_run: list[str] = Field(
        default_factory=list, description="Tests as id or id[case], and files that could not be collected."
    )


class TargetInfo(ReportModel):
    """A target that was tested."""

    name: str
    features: list[str] = Field(default_factory=list)
    missing: list[str] = Field(default_factory=list, description="Required features that the target lacks.")
    permit_driver: str = ""
    digest: str = Field("", description="A hash of the target file and of the files that it extends.")


class Versions(ReportModel):
    """The versions of the software in the run. A version is empty if the run ended before it was known."""

    schedtest: str = ""
    kubernetes: str = ""
    pytest: str = ""
    python: str = ""


class Report(ReportModel):
    """The results of a run of schedtest, or of several that were merged."""

    api_version: Literal["sched.test/v1"]
    kind: Literal["ConformanceReport"]
    complete: bool = Field(
        default=False,
        description="Every built-in test ran to a verdict, on every target. If not, the run is partial.",
    )
    interrupted: bool = False
    started: str = Field("", description="The start time, in RFC 3339 form.")
    seconds: float = 0
    commands: list[str] = Field(default_factory=list, description="The command line of each run.")
    versions: Versions = Field(default_factory=Versions)
    cluster: str = ""
    strict: bool = False
    suites_digest: str = Field("", description="A hash of the built-in suites and the files they read.")
    targets: list[TargetInfo] = Field(default_factory=list)
    suites: list[Suite] = Field(default_factory=list)
    suites_not_run: list[str] = Field(
        default_factory=list, description="Built-in suites that some target has no entry for."
    )
    late_crashes: list[str] = Field(
        default_factory=list,
        description="Crashes in a test's clean-up, which change no verdict: a line, then the end of the log.",
    )
    late_hangs: list[str] = Field(
        default_factory=list,
        description="Hangs that began after a test's verdict, in the same form. They change no verdict.",
    )
    results: list[Result]

    @property
    def status(self) -> Status:
        """The status of the whole run. A failed suite or a missing required feature makes it `failure`."""
        if any(suite.status == "failure" for suite in self.suites) or any(t.missing for t in self.targets):
            return "failure"
        return "success" if self.complete else "partial"


def name_of_test(test_id: str, case: str) -> str:
    """Returns the name by which `knownIssues` refers to the test."""
    return f"{test_id}[{case}]" if case else test_id

"""Builds reports for tests from short descriptions."""

from pytest_schedtest.report.folder import Folder
from pytest_schedtest.report.model import Failure, Report, Result, TargetInfo
from pytest_schedtest.report.summary import summarise


def make(verdicts, *, not_run=(), suite="gating", target="t", built_in=("gating",), **head):
    """`verdicts` maps each test's id to its verdict, or to the verdicts of several rounds.

    A verdict that ends in `!` is withheld, and one that ends in `?` is an unexpected pass.
    """
    results = [
        Result(
            id=name,
            target=target,
            suite=suite,
            verdict=verdict.rstrip("!?"),
            withheld=verdict.endswith("!"),
            unexpected_pass=verdict.endswith("?"),
            round=number,
            failure=None
            if verdict.startswith(("passed", "unsupported"))
            else Failure(message=f"{name} broke"),
        )
        for name, rounds in verdicts.items()
        for number, verdict in enumerate(rounds.split(), 1)
    ]
    head = {"targets": [TargetInfo(name=target)], **head}
    report = Report(api_version="sched.test/v1", kind="ConformanceReport", results=results, **head)
    return summarise(report, {(target, suite): not_run}, built_in)


def save(path, report):
    folder = Folder(path)
    results = [
        folder.add_evidence(result, {"finding.txt": result.failure.message}) if result.failure else result
        for result in report.results
    ]
    folder.write(report.model_copy(update={"results": results}), [None] * len(results))
    return str(path)

"""Renders a new target file, with comments that explain its keys."""

from dataclasses import dataclass, field

from pytest_schedtest.cli.init.quoting import block, indented, scalar


@dataclass
class TargetFile:
    """The contents of a new target file. In its values, `${` starts a variable unless it is escaped."""

    name: str
    scheduler_name: str
    command: list[str] = field(default_factory=list)
    cwd: str = ""
    install: list[str] = field(default_factory=list)
    config: list[str] = field(default_factory=list)
    """The lines of a KubeSchedulerConfiguration, for a scheduler that takes one."""
    metrics: str = ""
    features: list[str] = field(default_factory=list)
    max_backoff: str = "10s"
    retry_period: str = ""
    notes: list[str] = field(default_factory=list)
    """Messages for the user, which are not part of the file."""

    def text(self) -> str:
        parts = (self._head(), self._component(), self._features(), self._timing(), self._known_issues())
        return "\n\n".join("\n".join(lines) for lines in parts) + "\n"

    def _head(self) -> list[str]:
        return [
            "# How schedtest starts this scheduler, and what it claims to do. After a change, check it with",
            "# `schedtest doctor FILE`. `schedtest schema target` describes every key.",
            "apiVersion: sched.test/v1",
            "kind: Target",
            f"name: {scalar(self.name)}",
            "",
            "# Every pod is given this spec.schedulerName, so it must be the one that the scheduler serves.",
            f"schedulerName: {scalar(self.scheduler_name)}",
            "",
            "# Manifests to apply first, such as CRDs. Paths are relative to this file.",
            *(block({"install": self.install}) if self.install else ["# install: [crds/]"]),
        ]

    def _component(self) -> list[str]:
        lines = [
            "# No shell reads this. ${kubeconfig} leads to the test cluster, and is also in KUBECONFIG.",
            "# ${here} is this file's folder, and ${port.NAME} a free port: a fixed one breaks `pytest -n`.",
            *block({"command": self.command}),
        ]
        if self.cwd:
            lines += ["# For the command's relative paths. Without it, a scratch folder."]
            lines += block({"cwd": self.cwd})
        lines.append("# env: {LOG_LEVEL: debug}")
        if self.metrics:
            lines.append(f"metrics: {self.metrics}")
        if self.config:
            lines += ["# Written into ${dir} at each start.", "files:", "  config.yaml: |"]
            lines += indented(self.config, 2)
        head = ["# The processes. Add one for each companion, such as a controller or a binder."]
        return [*head, "components:", "  scheduler:", *indented(lines, 2)]

    def _features(self) -> list[str]:
        lines = ["# What it offers beyond the core; see `schedtest list features`. The rest is skipped."]
        lines += block({"features": self.features})
        if self.config:
            lines += ["", "# The leader-election scenarios set this to true."]
            lines.append("params: {leaderElect: false}")
        if "gang" in self.features:
            lines += ["", "# How the permit suite holds a pod: in a PodGroup, whose CRD `install` must have."]
            lines.append("permit: {driver: gang}")
        elif "volumes" in self.features:
            lines += ["", "# How the permit suite holds a pod: here in PreBind, by a claim with no volume."]
            lines.append("permit: {driver: volume}")
        return lines

    def _timing(self) -> list[str]:
        retry = f"retryPeriod: {self.retry_period}" if self.retry_period else "# retryPeriod: 1s"
        lines = [
            "# Deadlines come from these. Too low fails a correct scheduler; too high only slows the run.",
            f"maxBackoff: {self.max_backoff}  # its longest wait before it tries a pod again",
            f"{retry}  # if it retries, or lists, on a timer",
        ]
        if self.config:
            lines.append("settle: 1s  # how long it takes to catch up, where nothing shows that")
        return lines

    def _known_issues(self) -> list[str]:
        lines = [
            "# Known failures, by id or id[case]. They don't fail the run, but reports count them.",
            "# knownIssues:",
            "#   bind-deleted-while-binding: {reason: TICKET-12}",
        ]
        if self.config:
            lines += [
                "",
                "# kube-scheduler fails some scenarios itself. If yours is built on the cluster's release,",
                "# this takes on its known issues:",
                "# extends: kube-scheduler",
            ]
        return lines

"""What `init` writes, read back as a run would read it."""

import base64
import json
import os
import textwrap
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from pytest_schedtest.cli.init import program
from pytest_schedtest.files.variables import substitute
from pytest_schedtest.target.loading import load_target
from pytest_schedtest.target.profiles import profiles_of

FRAMEWORK = "  --config string\n  --write-config-to string\n  --secure-port int\n  --bind-address ip"
CONFIG = """\
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: /etc/production}
parallelism: 4
profiles:
  - schedulerName: first
  - schedulerName: second
    plugins: {postFilter: {disabled: [{name: "*"}]}}
    pluginConfig: [{name: Mine, args: {text: "a: ${b}\\n", flag: "no", sizes: [[1], {}]}}]
"""


def script(text, name="acme-scheduler"):
    Path(name).write_text(f"#!/bin/sh\n{text}\n")
    Path(name).chmod(0o755)
    return f"./{name}"


def rendered(value):
    return substitute(value, lambda name: f"<{name}>")


def written(name="acme.yaml"):
    target = load_target(name, Path.cwd())
    return target, rendered(target.components["scheduler"].command)


def test_arguments_stay_text(command, tmp_path):
    words = [
        "${dir}",
        "$${x",
        "a: b #c",
        "\x1b[31m\n\u2028\x85",
        "",
        "no",
        "1.30",
        "*x",
        '"\\',
        "é😀",
        "--force",
    ]
    ran = command("init", "-o", "out/t.yaml", "--", script("", "a ${b}\x1b"), *words)
    assert (ran.status, "\x1b" in ran.out) == (0, False)
    _, argv = written("out/t.yaml")
    assert (Path(argv[0]).resolve(), argv[1:]) == (tmp_path / "a ${b}\x1b", words)


def test_flags_are_passed_and_your_cluster_is_not(command):
    usage = "  -kubeconfig string\n  -leader-elect\n    Elect. (default true)\n  -scheduler-name string"
    path = script(f'echo "$@ $KUBECONFIG $HOME" > seen; echo "{usage}"')
    assert command("init", path, "--kubeconfig", "mine", "--scheduler-name=batch").status == 0
    target, argv = written()
    assert target.scheduler_name == "batch"
    assert argv[1:] == [
        "-kubeconfig",
        "<kubeconfig>",
        "-scheduler-name",
        "<schedulerName>",
        "--leader-elect=false",
    ]
    *words, kubeconfig, home = Path("seen").read_text().split()
    assert (words, Path(kubeconfig).parent, Path(home).exists()) == (
        ["--scheduler-name=batch", "--help"],
        Path(home),
        False,
    )


def test_starts_from_your_configuration(command):
    Path("config.yaml").write_text(CONFIG)
    path = script(f'echo "{FRAMEWORK}"')
    ran = command("init", "--scheduler-name=second", path, "--config", "config.yaml", "--plugin=Coscheduling")
    assert ran.status == 0
    target, argv = written()
    config = YAML(typ="safe").load(rendered(target.components["scheduler"].files["config.yaml"]))
    assert argv[1:] == [
        "--config=<dir>/config.yaml",
        "--bind-address=127.0.0.1",
        "--secure-port=<port.metrics>",
    ]
    assert (config["clientConnection"]["kubeconfig"], config["parallelism"]) == ("<kubeconfig>", 4)
    first, profile = config["profiles"]
    assert (first["schedulerName"], profile["schedulerName"]) == ("first", "<schedulerName>")
    assert first["plugins"]["multiPoint"] == profile["plugins"]["multiPoint"]
    assert profile["pluginConfig"] == YAML(typ="safe").load(CONFIG)["profiles"][1]["pluginConfig"]
    assert profile["plugins"]["multiPoint"] == {
        "enabled": [{"name": "Coscheduling"}],
        "disabled": [{"name": "PrioritySort"}],
    }
    assert {"preemption", "volumes", "permit"} & target.offers() == {"volumes", "permit"}


def config_map(text, name="acme"):
    head = f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n"
    return f"{head}data:\n  config.yaml: |\n{textwrap.indent(text, '    ')}"


def secret(field, text):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "acme"}, field: {"config": text}}


EXTENDED = CONFIG + textwrap.dedent("""\
    extenders:
      - urlPrefix: http://127.0.0.1:8888
        managedResources: [{name: a.test/gpu, ignoredByScheduler: yes}]
      - {urlPrefix: "http://127.0.0.1:9999", bindVerb: bind}
""")
OTHER = CONFIG.replace("first", "third").replace("second", "fourth")
CHART = "---\n# Source: acme/empty.yaml\n---\n" + config_map("a: 1\n", "other") + "---\n"


@pytest.mark.parametrize(
    "text",
    [
        EXTENDED,
        CHART + config_map(EXTENDED),
        CHART + config_map(EXTENDED) + "---\n" + config_map(EXTENDED, "copy"),
        json.dumps(secret("stringData", EXTENDED)),
        json.dumps({"kind": "List", "items": [secret("data", base64.b64encode(EXTENDED.encode()).decode())]}),
    ],
    ids=["plain", "chart", "copies", "secret", "list"],
)
def test_keeps_every_profile_and_extender(command, text):
    Path("config.yaml").write_text(text)
    ran = command("init", script(""), "--config=config.yaml")
    assert (ran.status, "extender at http://127.0.0.1:9999" in ran.out) == (0, True), ran
    target, _ = written()
    config = YAML(typ="safe").load(rendered(target.components["scheduler"].files["config.yaml"]))
    assert [extender["urlPrefix"][-4:] for extender in config["extenders"]] == ["8888", "9999"]
    assert profiles_of(target, target.params).ignored == {"first": {"a.test/gpu"}, "second": {"a.test/gpu"}}


def test_default_profile_keeps_its_name_beside_others(command):
    Path("config.yaml").write_text(CONFIG.replace("first", "default-scheduler"))
    assert command("init", "--config=config.yaml", script("")).status == 0
    target, _ = written()
    assert profiles_of(target, target.params).names == ["default-scheduler", "second"]


def test_profile_name_chooses_among_configurations(command):
    Path("config.yaml").write_text(config_map(CONFIG) + "---\n" + config_map(OTHER, "other"))
    assert command("init", "--config=config.yaml", "--scheduler-name=fourth", script("")).status == 0
    target, _ = written()
    assert profiles_of(target, target.params).names == ["fourth", "third"]


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        (CHART, ["there is no KubeSchedulerConfiguration", "leave out --config"]),
        (
            config_map(CONFIG) + "---\n" + OTHER,
            [
                "has 2 Kube",
                "--scheduler-name=",
                "config.yaml:5: config.yaml of ConfigMap acme",
                "third, fourth",
            ],
        ),
        (
            config_map(CONFIG + "extenders: 1\n"),
            ["config.yaml:5: in line 10 of config.yaml of ConfigMap acme"],
        ),
        ("{{- if .Values.on }}\n" + config_map(CONFIG), ["`helm template`"]),
    ],
    ids=["none", "several", "malformed", "template"],
)
def test_no_single_configuration(command, text, messages):
    Path("config.yaml").write_text(text)
    ran = command("init", "--config=config.yaml", script(""))
    assert (ran.status, [message for message in messages if message not in ran.err]) == (4, []), ran


def test_a_program_that_ignores_help_is_stopped(command, monkeypatch):
    monkeypatch.setattr(program, "HELP_SECONDS", 0.5)
    ran = command("init", script("echo $$ > pid; exec tail -f /dev/null"))
    assert (ran.status, "did not end on --help" in ran.out) == (0, True)
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)


def test_overwrites_only_by_force(command):
    Path("acme.yaml").write_text("mine")
    ran = command("init", script(""))
    assert (ran.status, "--force" in ran.err, Path("acme.yaml").read_text()) == (4, True, "mine")
    assert command("init", script(""), "--force").status == 0
    assert written()[0].name == "acme"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "name the scheduler's program"),
        ("./acme-scheduler --install --force", "--install needs a value"),
        ("./missing", "does not exist"),
        ("config.yaml", "chmod +x"),
        ("./acme-scheduler --name=a/b", "--name"),
        ("./acme-scheduler --scheduler-name=A_B", "not a valid name"),
        ("./acme-scheduler --install=crds", "does not exist"),
        ("./acme-scheduler --plugin=X", "--style=framework"),
        ("./acme-scheduler --max-backoff=3", "with a unit"),
        ("./acme-scheduler -o a.sched.yaml", "for a scenario"),
        ("./acme-scheduler --config=config.yaml --force -o config.yaml", "own files"),
        ("--config=config.yaml --scheduler-name=secnd ./acme-scheduler", "config.yaml:5: no profile"),
    ],
)
def test_bad_input_writes_nothing(command, tmp_path, words, message):
    script("")
    Path("config.yaml").write_text(CONFIG)
    ran = command("init", *words.split())
    assert (ran.status, message in ran.err) == (4, True), ran
    assert sorted(path.name for path in tmp_path.iterdir()) == ["acme-scheduler", "config.yaml"]

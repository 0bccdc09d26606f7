"""Finding binaries, against a small channel on loopback."""

import hashlib
import io
import json
import os
import pty
import subprocess
import sys
import tarfile
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from pytest_schedtest.cli import fetch
from pytest_schedtest.cluster import cache, download
from pytest_schedtest.cluster.base import DownloadError
from pytest_schedtest.cluster.binaries import DEFAULT_RELEASE, find_binaries
from pytest_schedtest.cluster.cache import PROGRAMS, this_platform
from pytest_schedtest.cluster.envtest import Binaries, assets_folder, choose_binaries
from pytest_schedtest.files.errors import InputError

FIND = """
import sys
from pytest_schedtest.cluster import binaries, download
download.CHANNEL = sys.argv[1]
print(binaries.find_binaries("1.32", None))
"""


class Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, outputfile):
        with suppress(ConnectionError):
            if "kubernetes-server" in self.path:
                self.server.downloads += 1
                outputfile.write(source.read(10))
                self.server.begun.set()
                self.server.flowing.wait()
            super().copyfile(source, outputfile)

    def log_message(self, *_):
        pass


class Channel(ThreadingHTTPServer):
    """Serves packages of scripts that print their version. Clear `flowing` to stall a download."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=root))
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.folder = root / this_platform()
        self.folder.mkdir(parents=True)
        self.records = {}
        self.downloads = 0
        self.begun, self.flowing = threading.Event(), threading.Event()
        self.flowing.set()

    def add(self, name, version, programs, build=0):
        path = self.folder / f"{name}-{version}-{build}.tar.bz2"
        script = f"#!/bin/sh\n# build {build}\necho Kubernetes v{version}\n".encode()
        with tarfile.open(path, "w:bz2") as archive:
            for program in programs:
                member = tarfile.TarInfo(f"bin/{program}")
                member.size, member.mode = len(script), 0o755
                archive.addfile(member, io.BytesIO(script))
        self.records[path.name] = {
            "name": name,
            "version": version,
            "build": str(build),
            "build_number": build,
            "depends": [],
            "subdir": self.folder.name,
            "size": path.stat().st_size,
            "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
        }
        index = {"info": {"subdir": self.folder.name}, "packages": self.records}
        (self.folder / "repodata.json").write_text(json.dumps(index))


@pytest.fixture(autouse=True)
def channel(tmp_path, monkeypatch):
    with Channel(tmp_path / "channel") as server:
        for version in ("3.3.9", "3.4.9", "3.4.16", "3.7.2", "3.7.10", "3.7.11rc0", "3.8.0"):
            server.add("etcd", version, ["etcd", "etcdctl"])
        for version in ("1.18.0", "1.32.2", "1.32.10", "1.33.0rc1", DEFAULT_RELEASE):
            server.add("kubernetes-server", version, PROGRAMS[1:])
        monkeypatch.setattr(download, "CHANNEL", server.url)
        monkeypatch.setattr(download, "RETRIES", 0)
        monkeypatch.setenv("SCHEDTEST_CACHE_DIR", str(tmp_path / "cache"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.flowing.set()
        server.shutdown()


def find_elsewhere(channel, stderr=subprocess.PIPE):
    command = [sys.executable, "-W", "error", "-c", FIND, channel.url]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True)


def cached(tmp_path):
    return sorted(path.name for path in (tmp_path / "cache" / this_platform()).iterdir() if path.is_dir())


@pytest.mark.parametrize(
    ("asked", "given"),
    [(None, DEFAULT_RELEASE), ("1.32", "1.32.10"), ("1.32.2", "1.32.2"), ("v1.32.2", "1.32.2")],
)
def test_release_is_chosen(channel, capsys, asked, given):
    """The newest patch and build that fit, with the newest etcd whose flags are known."""
    channel.add("kubernetes-server", given, PROGRAMS[1:], build=10)
    folder = find_binaries(asked, None)
    assert f"build 10\necho Kubernetes v{given}\n" in (folder / "kube-apiserver").read_text()
    assert "v3.7.10" in (folder / "etcd").read_text()
    assert {path.name for path in folder.iterdir() if os.access(path, os.X_OK)} == set(PROGRAMS)
    output = capsys.readouterr()
    assert (output.out, "\x1b" in output.err) == ("", False)
    assert f"downloading kubernetes-server {given}" in output.err


def test_progress_bar_on_a_terminal(channel, monkeypatch):
    """It counts the bytes."""
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")
    screen, terminal = pty.openpty()
    shown = b""
    with find_elsewhere(channel, stderr=terminal) as process:
        os.close(terminal)
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
        process.communicate()
    os.close(screen)
    size = channel.records["kubernetes-server-1.32.10-0.tar.bz2"]["size"]
    assert f"{size}/{size} bytes".encode() in shown


def test_warm_cache_needs_no_network():
    """The newest cached patch is taken, and nothing that downloads is even imported."""
    folder = find_binaries("1.32.2", None)
    script = (
        "import sys; sys.modules['rattler'] = sys.modules['rich'] = None\n"
        "from pytest_schedtest.cluster.binaries import find_binaries\n"
        "print(find_binaries('1.32', None))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == str(folder)


def test_concurrent_fetches(channel):
    """One process downloads, and the others say that they wait and then use its result."""
    channel.flowing.clear()
    first = find_elsewhere(channel)
    assert channel.begun.wait(60)
    others = [find_elsewhere(channel) for _ in range(2)]
    for other in others:
        assert "waiting for another download" in other.stderr.readline()
    channel.flowing.set()
    (folder,) = {process.communicate()[0].strip() for process in (first, *others)}
    assert [process.returncode for process in (first, *others)] == [0, 0, 0]
    assert (Path(folder).name, channel.downloads) == ("1.32.10", 1)


def test_interrupted_fetch(channel, tmp_path):
    """What a killed download left is neither used nor kept."""
    channel.flowing.clear()
    with find_elsewhere(channel) as process:
        assert channel.begun.wait(60)
        process.kill()
    assert [name.partition("-")[0] for name in cached(tmp_path)] == ["partial"]
    channel.flowing.set()
    find_binaries("1.32", None)
    assert cached(tmp_path) == ["1.32.10"]


@pytest.mark.parametrize(
    "damage",
    [Path.unlink, lambda path: path.write_text("#"), lambda path: path.chmod(0o644)],
    ids=["missing", "truncated", "not-executable"],
)
def test_damaged_entry(channel, damage):
    """It is fetched again."""
    program = find_binaries("1.32", None) / "kube-scheduler"
    damage(program)
    assert find_binaries("1.32", None) == program.parent
    assert subprocess.check_output([program]) == b"Kubernetes v1.32.10\n"
    assert channel.downloads == 2


def test_wrong_checksum(channel, tmp_path):
    """A sound archive that is not the listed one stays out of the cache."""
    other = channel.folder / "kubernetes-server-1.18.0-0.tar.bz2"
    other.replace(channel.folder / "kubernetes-server-1.32.2-0.tar.bz2")
    with pytest.raises(DownloadError, match="SHA-256"):
        find_binaries("1.32.2", None)
    assert cached(tmp_path) == []


def test_package_without_a_program(channel):
    """The program is named."""
    channel.add("kubernetes-server", "1.31.0", ["kube-apiserver", "kube-scheduler"])
    with pytest.raises(DownloadError, match="lack kube-controller-manager"):
        find_binaries("1.31", None)


def test_network_failure(channel):
    """The message offers the cached releases and the other ways out."""
    find_binaries("1.32.2", None)
    channel.shutdown()
    channel.server_close()
    with pytest.raises(DownloadError, match=r"(?s)can't download Kubernetes 1\.34.*\(1\.32\.2\).*bin-dir"):
        find_binaries("1.34", None)


@pytest.mark.parametrize("release", ["1.3", "1.18", "1.32.1", "1.33", "2.0"])
def test_unavailable_release(release):
    """The final releases that are new enough are listed."""
    with pytest.raises(InputError, match=rf"choose from 1\.32\.2, 1\.32\.10, {DEFAULT_RELEASE}, or"):
        find_binaries(release, None)


@pytest.mark.parametrize("release", ["latest", "1", "../1.32", "1.32.x"])
def test_malformed_release(tmp_path, release):
    """It is refused before the cache is touched."""
    with pytest.raises(InputError, match=r"write it like 1\.32.*from 1\.29"):
        find_binaries(release, None)
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("platform", ["plan9-mips", "linux-ppc64le"])
def test_unavailable_platform(monkeypatch, platform):
    """Whether conda has no such platform or the channel has nothing for it, one that works is named."""
    monkeypatch.setattr(cache, "this_platform", lambda: platform)
    with pytest.raises(InputError, match=f"for {platform}; use linux-64.*bin-dir"):
        find_binaries(None, None)


def test_unwritable_cache(tmp_path):
    """The message names the folder and the variable that moves it."""
    (tmp_path / "cache").touch()
    with pytest.raises(DownloadError, match=r"can't write to the cache .*cache .*SCHEDTEST_CACHE_DIR"):
        find_binaries(None, None)


def test_own_folder(channel, tmp_path):
    """It needs only etcd and kube-apiserver, of the release asked for if there is one."""
    folder = find_binaries("1.32.2", None).rename(tmp_path / "own")
    (folder / "kube-scheduler").unlink()
    assert {find_binaries(release, folder) for release in (None, "1.32", "v1.32.2")} == {folder}
    with pytest.raises(InputError, match=r"holds Kubernetes 1\.32\.2, not 1\.34"):
        find_binaries("1.34", folder)
    (folder / "kube-apiserver").write_text("#!/bin/sh\nexit 1\n")
    with pytest.raises(InputError, match="can't tell the release"):
        find_binaries("1.32", folder)
    (folder / "etcd").chmod(0o644)
    with pytest.raises(InputError, match="etcd is missing or not executable"):
        find_binaries(None, folder)
    with pytest.raises(InputError, match="leave --schedtest-bin-dir unset"):
        find_binaries(None, tmp_path / "absent")
    assert channel.downloads == 1


def envtest_folder(tmp_path, version, programs=("etcd", "kube-apiserver", "kubectl")):
    folder = tmp_path / "envtest"
    folder.mkdir()
    for name in programs:
        (folder / name).write_text(f"#!/bin/sh\necho envtest v{version}\n")
        (folder / name).chmod(0o755)
    return folder


@pytest.mark.parametrize(
    ("version", "in_cache", "asked", "fetched"),
    [
        ("1.32.2", [], None, "1.32.2"),
        ("1.32.0", [], "1.32.0", "1.32.10"),
        ("1.32.2", ["1.32.10"], "1.32", "1.32.10"),
        ("1.32.2", ["1.32.2", "1.32.10"], None, "1.32.2"),
    ],
)
def test_envtest_folder_is_completed(channel, tmp_path, version, in_cache, asked, fetched):
    """Its programs are kept, the rest are of its minor release, and a cached one spares the download."""
    for release in in_cache:
        find_binaries(release, None)
    assets = envtest_folder(tmp_path, version)
    folder, note = choose_binaries(asked, None, assets)
    assert {path.name: subprocess.check_output([path], text=True).strip() for path in folder.iterdir()} == {
        **dict.fromkeys(["etcd", "kube-apiserver", "kubectl"], f"envtest v{version}"),
        **dict.fromkeys(["kube-controller-manager", "kube-scheduler"], f"Kubernetes v{fetched}"),
    }
    assert note.endswith(f"kube-controller-manager and kube-scheduler of {fetched}")
    assert (len(list(assets.iterdir())), channel.downloads) == (3, len(in_cache) or 1)


@pytest.mark.parametrize("is_offline", [False, True])
def test_envtest_folder_that_cannot_be_completed(channel, tmp_path, is_offline):
    """It is used as it is, unless it lacks etcd too. Another minor release is no substitute."""
    find_binaries("1.32", None)
    if is_offline:
        channel.shutdown()
        channel.server_close()
    assets = envtest_folder(tmp_path, "1.33.0")
    folder, note = choose_binaries(None, None, assets)
    assert folder == assets
    assert "lacks kube-controller-manager and kube-scheduler, and none of 1.33 can be had" in note
    (assets / "etcd").unlink()
    with pytest.raises(DownloadError, match="lacks etcd"):
        choose_binaries(None, None, assets)


@pytest.mark.parametrize(
    ("version", "asked", "used", "reason"),
    [
        (None, None, DEFAULT_RELEASE, "there is no kube-apiserver in"),
        ("1.28.3", None, DEFAULT_RELEASE, "older than 1.29"),
        ("unknown", None, DEFAULT_RELEASE, "can't tell the release"),
        ("1.34.1", "1.32", "1.32.10", "holds 1.34.1, not 1.32"),
    ],
)
def test_envtest_folder_is_ignored(tmp_path, version, asked, used, reason):
    """The note says why, and what is used."""
    assets = envtest_folder(tmp_path, version) if version else tmp_path / "absent"
    folder, note = choose_binaries(asked, None, assets)
    assert folder == find_binaries(used, None)
    assert note.startswith(f"KUBEBUILDER_ASSETS is ignored, and Kubernetes {used} is used")
    assert reason in note


def test_folders_that_need_no_download(channel, tmp_path):
    """One that is complete, and one that --schedtest-bin-dir names."""
    assets = envtest_folder(tmp_path, "1.32.0", PROGRAMS)
    assert choose_binaries(None, None, assets) == Binaries(assets)
    (assets / "kube-scheduler").unlink()
    assert choose_binaries(None, assets, tmp_path / "absent") == Binaries(assets)
    assert channel.downloads == 0


def test_a_newer_release_is_tried(channel):
    for version in ("1.37.9", "1.38.0"):
        channel.add("kubernetes-server", version, PROGRAMS[1:])
    assert choose_binaries("1.37.9", None, None).note == ""
    folder, note = choose_binaries("1.38", None, None)
    assert (folder.name, note) == ("1.38.0", "Kubernetes 1.38 is tried, although the newest known is 1.37")


def test_fetch_follows_envtest(tmp_path, monkeypatch):
    """An empty variable counts as unset."""
    monkeypatch.setenv("KUBEBUILDER_ASSETS", str(envtest_folder(tmp_path, "1.32.0")))
    assert (fetch.main([]), cached(tmp_path)) == (0, ["1.32.10"])
    monkeypatch.setenv("KUBEBUILDER_ASSETS", "")
    assert assets_folder() is None
    assert (fetch.main([]), cached(tmp_path)) == (0, ["1.32.10", DEFAULT_RELEASE])

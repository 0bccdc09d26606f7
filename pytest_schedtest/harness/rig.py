"""The cluster and the processes that outlast one scenario."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from pytest_schedtest.cluster.base import Cluster, ClusterError
from pytest_schedtest.cluster.binaries import lack_of
from pytest_schedtest.files.variables import as_text
from pytest_schedtest.harness.aftermath import late_crashes, outlast
from pytest_schedtest.harness.errors import HarnessError, InapplicableError, NotStartedError, UnsupportedError
from pytest_schedtest.harness.judgement import TROUBLES
from pytest_schedtest.harness.readiness import bring_up
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.site import Site
from pytest_schedtest.harness.spec import Spec
from pytest_schedtest.harness.stage import Stage
from pytest_schedtest.harness.trial import Trial
from pytest_schedtest.kube.mask import Mask
from pytest_schedtest.target.model import Target


class Rig:
    """Starts each thing on first use, and replaces what has broken. What won't start is tried only once."""

    def __init__(self, make_cluster: Callable[[], Cluster], *, scale: float = 1, fresh: bool = False) -> None:
        self._make_cluster = make_cluster
        self._scale = scale
        self._fresh = fresh
        self._site: Site | None = None
        self._opening: asyncio.Task[Site] | None = None
        self._stage: Stage | None = None
        self._hopeless: dict[object, str] = {}
        self._ended: Run | None = None
        self._crashes: list[str] = []

    def warm_up(self, first: Cluster) -> None:
        """Open a cluster in the background. If it does not start, the first scenario says so."""
        self._opening = asyncio.create_task(Site.open(first, self._scale), name="open the cluster")

    async def begin(self, spec: Spec, target: Target, *, fresh: bool = False) -> Trial:
        """Raises UnsupportedError, or one of the TROUBLES."""
        self._look_for_crashes()
        self._ended = None
        params = {**target.params, **spec.params}
        keys = ("cluster", target.name, (target.name, as_text(params)))
        if lack := spec.lack(target):
            raise UnsupportedError(lack)
        for key in keys:
            if key in self._hopeless:
                raise NotStartedError(self._hopeless[key], repeat=True)
        site = await self._open_site()
        if lack := spec.lack(target, bare=not site.fence):
            raise UnsupportedError(lack)
        if lack := spec.lack(target, site.cluster.version):
            raise InapplicableError(lack)
        if (
            spec.controllers
            and not site.fence
            and (lack := lack_of("kube-controller-manager", site.cluster.bin_dir))
        ):
            raise UnsupportedError(lack)
        stage = await self._set_stage(site, target)
        running = all(c.running or c.spec.one_shot for c in stage.components.values())
        changed = target.lasting_params(stage.params) != target.lasting_params(params)
        stage.params = params
        if stage.stale or self._fresh or fresh or changed or not running:
            try:
                await self._bring_up(stage)
            except NotStartedError as error:
                self._hopeless[keys[2 if spec.params or stage.proven else 1]] = error.summary
                raise
        trial = Trial(stage, spec)
        try:
            await trial.begin()
        except TROUBLES:
            await self.end(trial)
            raise
        return trial

    @property
    def mask(self) -> Mask:
        return self._site.proxy.mask if self._site else Mask()

    def note_failure(self) -> str:
        return self._site.cluster.note_failure() if self._site else ""

    async def end(self, trial: Trial) -> None:
        """If the clean-up fails, the next scenario gets a new cluster."""
        self._ended = run = trial.run
        run.stage.last_served = run.spec.id
        self._look_for_crashes()
        try:
            await trial.clean_up()
            if run.stage.fragile:
                await outlast(run)
        except TROUBLES:
            await self.close()
        self._look_for_crashes()

    def take_crashes(self) -> list[str]:
        """Those since the last call that no verdict covers."""
        crashes, self._crashes = self._crashes, []
        return crashes

    async def close(self) -> None:
        opening, self._opening = self._opening, None
        if opening:
            opening.cancel()
            with suppress(asyncio.CancelledError, *TROUBLES):
                self._site = await opening
        site, stage, self._site, self._stage = self._site, self._stage, None, None
        try:
            if stage:
                await stage.halt(for_good=True)
        finally:
            if site:
                await site.close()

    async def _bring_up(self, stage: Stage) -> None:
        """The first readiness check removes a node and a pod, which shows most who die of a clean-up."""
        is_first = not stage.proven
        run = await bring_up(stage)
        if is_first:
            stage.last_served = "the readiness check"
            await outlast(run)
            if crashes := late_crashes(run):
                self._crashes += crashes
                await bring_up(stage)

    def _look_for_crashes(self) -> None:
        if self._ended:
            self._crashes += late_crashes(self._ended)

    async def _open_site(self) -> Site:
        if self._site and (self._site.cluster.fault() or self._site.mirror.fault):
            await self.close()
        if self._site is None:
            try:
                opening, self._opening = self._opening, None
                self._site = await (opening or Site.open(self._make_cluster(), self._scale))
            except TROUBLES as error:
                summary, _, detail = f"the cluster did not start: {error}".partition("\n")
                self._hopeless["cluster"] = summary
                raise NotStartedError(summary, detail) from None
        return self._site

    async def _set_stage(self, site: Site, target: Target) -> Stage:
        if self._stage and self._stage.target is not target:
            stage, self._stage = self._stage, None
            await stage.halt()
            await stage.writer.ledger.undo()
        if self._stage is None:
            self._stage = Stage(site, target)
            try:
                await self._stage.install()
            except (HarnessError, ClusterError) as error:
                await site.examine()
                self._hopeless[target.name] = f"the target {target.name} did not start: {error}"
                raise NotStartedError(self._hopeless[target.name]) from None
        return self._stage

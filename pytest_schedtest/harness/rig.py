"""The cluster and the processes that outlast one scenario."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from pytest_schedtest.cluster.base import Cluster, ClusterError
from pytest_schedtest.files.variables import as_text
from pytest_schedtest.harness.aftermath import Aftermath, LateFaults
from pytest_schedtest.harness.controller_proof import require_controllers
from pytest_schedtest.harness.errors import HarnessError, InapplicableError, NotStartedError, UnsupportedError
from pytest_schedtest.harness.judgement import TROUBLES
from pytest_schedtest.harness.readiness import READINESS, bring_up
from pytest_schedtest.harness.site import Site
from pytest_schedtest.harness.spec import Spec
from pytest_schedtest.harness.stage import Stage
from pytest_schedtest.harness.trial import Trial
from pytest_schedtest.kube.redactor import Redactor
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
        self._aftermath: Aftermath | None = None
        """That of the last scenario, until it has been examined."""
        self._late = LateFaults()

    def warm_up(self, first: Cluster) -> None:
        """Open a cluster in the background. If it does not start, the first scenario says so."""
        self._opening = asyncio.create_task(Site.open(first, self._scale), name="open the cluster")

    async def begin(self, spec: Spec, target: Target, *, fresh: bool = False) -> Trial:
        """Raises UnsupportedError, or one of the TROUBLES."""
        params = {**target.params, **spec.params}
        keys = ("cluster", target.name, (target.name, as_text(params)))
        if lack := spec.lack(target):
            raise UnsupportedError(lack)
        for key in keys:
            if key in self._hopeless:
                raise NotStartedError(self._hopeless[key], repeat=True)
        aftermath = await self.examine_survivors()
        site = await self._open_site()
        if lack := spec.lack(target, bare=not site.ownership):
            raise UnsupportedError(lack)
        if lack := spec.lack(target, site.cluster.version):
            raise InapplicableError(lack)
        await require_controllers(site, spec.controllers)
        stage = await self._set_stage(site, target)
        running = all(c.running or c.spec.one_shot for c in stage.components.values())
        changed = target.lasting_params(stage.params) != target.lasting_params(params)
        stage.params = params
        stage.stale |= self._fresh or fresh or changed or not running
        if aftermath:
            await aftermath.replace_unproven()
        self._aftermath = None
        if stage.stale:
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
    def redactor(self) -> Redactor:
        return self._site.proxy.redactor if self._site else Redactor()

    def note_failure(self) -> str:
        return self._site.cluster.note_failure() if self._site else ""

    async def end(self, trial: Trial) -> None:
        """If the clean-up fails, the next scenario gets a new cluster."""
        run = trial.run
        self._aftermath = aftermath = Aftermath(run, self._late)
        run.stage.last_served = run.spec.id
        aftermath.look_for_crashes()
        try:
            await trial.clean_up()
        except TROUBLES:
            await self.close()
        aftermath.look_for_crashes()

    async def examine_survivors(self) -> Aftermath | None:
        """Check that the last scenario's processes still work. Call it after a run's last scenario too."""
        if self._aftermath:
            try:
                await self._aftermath.look_for_hangs()
            except TROUBLES:
                await self.close()
        return self._aftermath

    def take_late_faults(self) -> LateFaults:
        """Those since the last call."""
        taken = LateFaults(self._late.crashes.copy(), self._late.hangs.copy())
        self._late.crashes.clear()
        self._late.hangs.clear()
        return taken

    async def close(self) -> None:
        opening, self._opening = self._opening, None
        if opening:
            opening.cancel()
            with suppress(asyncio.CancelledError, *TROUBLES):
                self._site = await opening
        site, stage, self._site, self._stage = self._site, self._stage, None, None
        self._aftermath = None
        try:
            if stage:
                await stage.halt(for_good=True)
        finally:
            if site:
                await site.close()

    async def _bring_up(self, stage: Stage) -> None:
        """The first readiness check has steps and a clean-up, so it is followed up as a scenario is."""
        is_first = not stage.proven
        run = await bring_up(stage)
        stage.last_served = READINESS
        if is_first and run.record.steps:
            aftermath = Aftermath(run, self._late)
            await aftermath.look_for_hangs()
            await aftermath.replace_unproven()
            if stage.stale:
                await self._bring_up(stage)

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

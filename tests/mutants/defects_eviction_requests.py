"""Defects in how the descheduler reads its configuration, requests evictions and counts them."""

from dataclasses import replace as changed

from mutation import IGNORED_FIELD, OTHER, around, mutant, replace

from pytest_schedtest.bundled.descheduler import command, rounds
from pytest_schedtest.bundled.descheduler.eviction import EvictionReply, EvictionResult, Evictor
from pytest_schedtest.bundled.descheduler.plan import EvictionPlan
from pytest_schedtest.bundled.descheduler.snapshot import owner_of
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.kube.objects import uid_of
from pytest_schedtest.kube.resources import PODS, Resource

REPLICA_SETS = Resource("apps", "v1", "replicasets", "ReplicaSet", namespaced=True)


def misconfigure(edit):
    """The settings are as `edit` returns them."""
    around(command, "read_settings")(lambda original, path: edit(original(path)))


def copy_with(model, **fields):
    """`model_copy` accepts any name, so a renamed field would leave the mutant without effect."""
    assert fields.keys() <= type(model).model_fields.keys()
    return model.model_copy(update=fields)


def mislimit(edit):
    """Changes the limits that `edit(limits)` returns."""
    misconfigure(lambda old: changed(old, limits=copy_with(old.limits, **edit(old.limits))))


def lift(limit):
    mislimit(lambda _: {limit: None})


def give_up_after(result):
    around(EvictionPlan, "propose")(lambda original, *args: () if result in seen else original(*args))
    seen = set()

    @around(Evictor, "evict")
    async def _(original, self, pod):
        answer = await original(self, pod)
        seen.add(answer.result)
        return answer


def delete_after(result):
    @around(Evictor, "evict")
    async def _(original, self, pod):
        answer = await original(self, pod)
        if answer.result is not result:
            return answer
        await self._client.delete(PODS, pod.key)
        return EvictionReply(EvictionResult.EVICTED)


@mutant(OTHER, "eviction-busy-node-relieved[cpu]")
def deletes_in_place_of_evicting():
    """Pods are removed with a plain DELETE."""

    async def delete(self, pod):
        await self._client.delete(PODS, pod.key)
        return EvictionReply(EvictionResult.EVICTED)

    replace(Evictor, "evict", delete)


@mutant(OTHER, "eviction-budget-exhausted", "eviction-budget-allows-one")
def deletes_when_refused():
    """A pod that its budget keeps is deleted."""
    delete_after(EvictionResult.REFUSED)


@mutant(OTHER, "eviction-server-error")
def deletes_after_error():
    """A pod whose eviction fails is deleted."""
    delete_after(EvictionResult.FAILED)


@mutant(OTHER, "eviction-goes-on-after-answer[too-many-requests]", "eviction-budget-holds-up-nobody")
def refusal_ends_the_pass():
    """Nothing more is tried after a 429."""
    give_up_after(EvictionResult.REFUSED)


@mutant(OTHER, "eviction-goes-on-after-answer[not-found]")
def missing_pod_ends_the_pass():
    """Nothing more is tried after a 404."""
    give_up_after(EvictionResult.GONE)


@mutant(OTHER, "eviction-refusal-is-not-counted")
def refusal_uses_up_the_limit():
    """Attempts are counted, and not evictions."""
    replace(EvictionResult, "counts", property(lambda _: True))


@mutant(OTHER, "eviction-reply-lost")
def lost_reply_is_a_failure():
    """An eviction that got no answer is taken not to have happened."""
    replace(
        EvictionResult, "counts", property(lambda self: self in (EvictionResult.EVICTED, EvictionResult.GONE))
    )


@mutant(OTHER, "eviction-absent-owner")
def absent_owner_ends_the_pass():
    """It gives up on a cluster in which some pod's ReplicaSet can't be found."""

    @around(rounds, "read_cluster")
    async def _(original, client, settings):
        listing = await original(client, settings)
        known = set(map(uid_of, (await client.read_all(REPLICA_SETS))[0]))
        is_whole = all(owner_of(pod).get("uid") in known for pod in listing.pods if owner_of(pod))
        return listing if is_whole else changed(listing, pods=[])


@mutant(OTHER, "eviction-end-to-end")
def never_comes_to_rest():
    """Half a node is taken to be busy, so a balanced cluster never comes to rest."""

    def halve(strategy):
        halved = {**strategy.args.target_thresholds, "cpu": 50}
        return changed(strategy, args=copy_with(strategy.args, target_thresholds=halved))

    misconfigure(lambda settings: changed(settings, strategies=list(map(halve, settings.strategies))))


@mutant(IGNORED_FIELD, "eviction-dry-run")
def dry_run_evicts():
    """The dry-run setting is read and never used."""
    misconfigure(lambda settings: changed(settings, dry_run=False))


@mutant(IGNORED_FIELD, "eviction-node-selector")
def descheduler_node_selector_ignored():
    """The node selector is read and never used."""
    misconfigure(lambda settings: changed(settings, node_labels=()))


@mutant(OTHER, "eviction-misconfigured")
def bad_file_means_defaults():
    """A file with a mistake is passed over, and the defaults are used."""

    @around(command, "read_settings")
    def _(original, path):
        try:
            return original(path)
        except InputError:
            return original(None)


@mutant(OTHER, "eviction-limit-per-pass")
def total_limit_is_per_node():
    """The limit of a pass starts afresh on each node."""
    mislimit(lambda limits: {"per_round": None, "per_node": limits.per_round})


@mutant(OTHER, "eviction-limits-are-used")
def node_limit_ends_the_pass():
    """The limit per node is applied to all nodes together."""
    mislimit(lambda limits: {"per_round": limits.per_node})


@mutant(OTHER, "eviction-limit-zero")
def zero_is_no_limit():
    """A limit of 0 is taken to be unset."""
    mislimit(lambda limits: {"per_round": limits.per_round or None})


@mutant(IGNORED_FIELD, "eviction-limit-per-node")
def node_limit_ignored():
    """The limit per node has no effect."""
    lift("per_node")


@mutant(IGNORED_FIELD, "eviction-limit-per-namespace")
def namespace_limit_ignored():
    """The limit per namespace has no effect."""
    lift("per_namespace")


@mutant(IGNORED_FIELD, "eviction-limit-per-workload")
def workload_limit_ignored():
    """The limit per workload has no effect."""
    lift("per_workload")

"""Defects in the objects that the operator deploys: roles, configuration, image and resources."""

import json
import secrets
from contextlib import suppress
from copy import deepcopy

from mutation import IGNORED_FIELD, LEAK, OTHER, around, mutant, replace

from pytest_schedtest.bundled.operator import controller, manifests, rbac, workload
from pytest_schedtest.bundled.operator.controller import Controller
from pytest_schedtest.bundled.operator.resource import SCHEDULERS, DesiredScheduler
from pytest_schedtest.bundled.operator.store import ObjectStore
from pytest_schedtest.kube.errors import ConflictError
from pytest_schedtest.kube.objects import annotations_of, key_of
from pytest_schedtest.kube.resources import CLUSTER_BINDINGS, CLUSTER_ROLES, CONFIG_MAPS, DEPLOYMENTS, ROLES
from pytest_schedtest.kube.versions import parse_version

SCHEDULES = "operator-scheduler-schedules"
BETA = "kubescheduler.config.k8s.io/v1beta3"


def rendering(kind):
    """The decorated function edits each manifest of that kind, and is given the DesiredScheduler too."""

    def install(edit):
        @around(manifests, "manifests_of")
        def _(original, resource, desired):
            rendered = deepcopy(original(resource, desired))
            for manifest in rendered if resource == kind else ():
                edit(manifest, desired)
            return rendered

    return install


def copying_roles(edit):
    """The scheduler is bound to copies of the cluster's roles, which `edit` changes. Nothing removes them."""

    @around(ObjectStore, "apply")
    async def _(original, self, resource, manifest):
        if resource == CLUSTER_BINDINGS:
            source = await self.client.get(CLUSTER_ROLES, ("", manifest["roleRef"]["name"]))
            role = {"metadata": manifest["metadata"], "rules": source["rules"]}
            edit(role, None)
            with suppress(ConflictError):
                await self.client.create(CLUSTER_ROLES, role)
            manifest["roleRef"]["name"] = manifest["metadata"]["name"]
        return await original(self, resource, manifest)


def configuring(edit):
    @rendering(CONFIG_MAPS)
    def _(manifest, desired):
        config = json.loads(manifest["data"]["config.yaml"])
        edit(config, desired)
        manifest["data"]["config.yaml"] = json.dumps(config)


def withhold(kind, resources, verbs=()):
    """The role loses those verbs, by default all, in the rules that name any of those resources."""

    @(copying_roles if kind == CLUSTER_ROLES else rendering(kind))
    def _(role, _desired):
        for rule in role["rules"]:
            if not set(resources).isdisjoint(rule["resources"]):
                if verbs:
                    rule["verbs"] = [verb for verb in rule["verbs"] if verb not in verbs]
                else:
                    rule["resources"] = [name for name in rule["resources"] if name not in resources]
        role["rules"] = [rule for rule in role["rules"] if rule["verbs"] and rule["resources"]]


def sticks(field):
    """A field of the spec that is emptied keeps its last value."""
    last = {}

    @around(manifests, "manifests_of")
    def _(original, resource, desired):
        last[desired.key] = desired.spec.get(field) or last.get(desired.key)
        return original(
            resource,
            DesiredScheduler(desired.key, desired.spec | {field: last[desired.key]}, desired.default_image),
        )


def template_of(deployment):
    return deployment["spec"]["template"]


def minor_of(desired):
    return parse_version(desired.image.rpartition(":")[2])[1]


@mutant(OTHER, SCHEDULES)
def role_lacks_csi_resources():
    """The scheduler may not read CSIDrivers or CSIStorageCapacities."""
    withhold(CLUSTER_ROLES, ["csidrivers", "csistoragecapacities"])


@mutant(OTHER, SCHEDULES)
def role_lacks_leases():
    """The scheduler has no access to Leases."""
    withhold(ROLES, ["leases"])


@mutant(OTHER, SCHEDULES)
def role_lacks_lease_renewal():
    """The scheduler may take its Lease, and binds pods until it has to renew it."""
    withhold(ROLES, ["leases"], ["patch", "update"])


@mutant(OTHER, SCHEDULES)
def role_lacks_events():
    """The scheduler binds pods, and may not write Events."""
    withhold(CLUSTER_ROLES, ["events"])


@mutant(OTHER, "operator-scheduler-preempts")
def role_lacks_pod_deletion():
    """The scheduler may not delete a victim."""
    withhold(CLUSTER_ROLES, ["pods"], ["delete"])


@mutant(OTHER, "operator-least-privilege")
def role_has_wildcard():
    """The first rule of each of the scheduler's roles allows every verb."""
    copying_roles(lambda role, _: role["rules"][0].update(verbs=["*"]))


@mutant(OTHER, "operator-least-privilege")
def also_an_administrator():
    """One more binding, after those that the scheduler needs, gives it cluster-admin."""
    replace(rbac, "SYSTEM_ROLES", (*rbac.SYSTEM_ROLES, "cluster-admin"))


@mutant(LEAK, "operator-deletion-removes-all", "operator-deleted-while-stopped[untouched]")
def cluster_role_left():
    """The scheduler gets ClusterRoles of its own, which outlive its resource."""
    copying_roles(lambda *_: None)


@mutant(OTHER, "operator-least-privilege")
def local_role_reads_secrets():
    """The Role for the Lease also opens the namespace's Secrets."""
    rule = {"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]}
    rendering(ROLES)(lambda role, _: role["rules"].append(rule))


@mutant(OTHER, "operator-objects-belong-together")
def binding_names_other_namespace():
    """The role is bound to an account in kube-system, wherever the resource is."""
    rendering(CLUSTER_BINDINGS)(lambda binding, _: binding["subjects"][0].update(namespace="kube-system"))


@mutant(OTHER, "operator-objects-belong-together")
def account_unused():
    """The pods run under the namespace's default account."""
    rendering(DEPLOYMENTS)(lambda deployment, _: template_of(deployment)["spec"].pop("serviceAccountName"))


@mutant(OTHER, "operator-two-namespaces")
def cluster_names_collide():
    """The names of cluster-wide objects leave out the namespace."""
    replace(DesiredScheduler, "cluster_name", property(lambda self: f"sched.test:scheduler:{self.key[1]}"))


@mutant(OTHER, "operator-two-namespaces")
def clean_up_takes_others_roles():
    """Cleaning up removes the ClusterRoleBindings of every resource, which then put theirs back."""

    @around(ObjectStore, "remove")
    async def _(original, self, resource, key):
        for each in list(self.informers[resource].objects) if resource == CLUSTER_BINDINGS else [key]:
            await original(self, resource, each)


@mutant(OTHER, SCHEDULES, "operator-config-version[first-without-beta]")
def config_version_dropped():
    """The configuration is v1beta3, which no scheduler since 1.29 loads."""
    configuring(lambda config, _: config.update(apiVersion=BETA))


@mutant(OTHER, "operator-config-version[unheard-of]")
def config_falls_back_to_beta():
    """A release that the operator doesn't know gets the oldest configuration."""
    configuring(lambda config, desired: minor_of(desired) > 40 and config.update(apiVersion=BETA))


@mutant(OTHER, "operator-config-version[upgraded]")
def config_never_migrated():
    """The configuration suits the release on which it was first written."""
    configuring(lambda config, desired: minor_of(desired) < 29 and config.update(apiVersion=BETA))

    @around(ObjectStore, "apply")
    async def _(original, self, resource, manifest):
        is_kept = resource == CONFIG_MAPS and self.get(resource, key_of(manifest))
        return not is_kept and await original(self, resource, manifest)


@mutant(OTHER, "operator-default-scheduler-left-alone", "operator-own-lease")
def default_lease_shared():
    """The scheduler stands for kube-system/kube-scheduler, and is allowed to."""
    configuring(lambda config, _: config.update(leaderElection={"leaderElect": True}))


@mutant(OTHER, "operator-own-lease")
def election_off():
    """Two replicas would both schedule."""
    configuring(lambda config, _: config["leaderElection"].update(leaderElect=False))


@mutant(OTHER, "operator-default-scheduler-left-alone")
def default_profile_served():
    """The scheduler also takes the default scheduler's pods."""
    configuring(lambda config, _: config["profiles"].append({"schedulerName": "default-scheduler"}))


@mutant(OTHER, "operator-config-change-rolls-once", "operator-change-reaches-scheduler[renamed]")
def config_change_rolls_nothing():
    """The ConfigMap changes under pods that have read it already."""
    replace(workload, "digest", lambda _: "")


@mutant(OTHER, "operator-config-change-rolls-once")
def annotation_rolls_pods():
    """Any annotation on the resource replaces the pods."""

    @around(ObjectStore, "apply")
    async def _(original, self, resource, manifest):
        if resource == DEPLOYMENTS:
            for owner in self.informers[SCHEDULERS].objects.values():
                template_of(manifest)["metadata"]["annotations"] |= annotations_of(owner)
        return await original(self, resource, manifest)


@mutant(OTHER, "operator-restart-changes-nothing")
def restart_rolls_pods():
    """The pods are marked with something that is new in each process."""
    mark = {"operator": secrets.token_hex(8)}
    rendering(DEPLOYMENTS)(
        lambda deployment, _: template_of(deployment)["metadata"]["annotations"].update(mark)
    )


@mutant(OTHER, "operator-image-follows-server[eks]")
def vendor_suffix_in_tag():
    """The server's whole version becomes the tag."""
    replace(controller, "official_image", lambda version: f"registry.k8s.io/kube-scheduler:{version}")


@mutant(OTHER, SCHEDULES)
def unpublished_tag():
    """The tag has the suffix that it would get on a vendor's server, so no such image exists."""
    around(controller, "official_image")(lambda original, version: f"{original(version)}-eks-1552ad0")


@mutant(OTHER, "operator-image-from-spec")
def image_split_at_first_colon():
    """A registry's port, or a digest's algorithm, is taken for the start of the tag."""

    def image(self):
        name, _, tag = (self.spec.get("image") or self.default_image).partition(":")
        return f"{name.partition('@')[0]}:{tag.partition(':')[0]}"

    replace(DesiredScheduler, "image", property(image))


@mutant(IGNORED_FIELD, "operator-change-reaches-scheduler[other-image]")
def image_and_program_ignored():
    """The stock scheduler runs, whatever the resource names."""

    @around(DesiredScheduler, "__init__")
    def _(original, self, key, spec, *rest):
        original(self, key, {name: spec[name] for name in spec.keys() - {"image", "program"}}, *rest)


@mutant(OTHER, "operator-image-precedence")
def related_image_wins():
    """The operator's own image overrides the resource's."""

    @around(Controller, "__init__")
    def _(original, self, client, related_image):
        replace(DesiredScheduler, "image", related_image)
        original(self, client, related_image)


@mutant(OTHER, "operator-image-precedence")
def cleared_image_sticks():
    """Clearing the image changes nothing."""
    sticks("image")


@mutant(IGNORED_FIELD, "operator-resources")
def container_limits_ignored():
    """Only requests reach the container."""
    rendering(DEPLOYMENTS)(
        lambda deployment, _: template_of(deployment)["spec"]["containers"][0]["resources"].pop(
            "limits", None
        )
    )


@mutant(OTHER, "operator-resources")
def cleared_resources_stick():
    """The default requests and limits never return."""
    sticks("resources")


@mutant(OTHER, "operator-resources-replace-defaults")
def default_limits_kept():
    """Requests are laid over the defaults, whose limits may be lower."""

    @rendering(DEPLOYMENTS)
    def _(deployment, _desired):
        template_of(deployment)["spec"]["containers"][0]["resources"].setdefault(
            "limits", {"memory": "200Mi"}
        )

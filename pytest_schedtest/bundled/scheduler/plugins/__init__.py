"""The plugin registry. Add a new plugin to a list below, or offer it from another package's entry point."""

from functools import cache
from importlib.metadata import entry_points

from pytest_schedtest.bundled.scheduler.plugin import Plugin
from pytest_schedtest.bundled.scheduler.plugins.annotation_permit import AnnotationPermit
from pytest_schedtest.bundled.scheduler.plugins.balanced import BalancedAllocation
from pytest_schedtest.bundled.scheduler.plugins.batch.capacity_scheduling import CapacityScheduling
from pytest_schedtest.bundled.scheduler.plugins.batch.coscheduling import Coscheduling
from pytest_schedtest.bundled.scheduler.plugins.binder import DefaultBinder
from pytest_schedtest.bundled.scheduler.plugins.cordon import NodeUnschedulable
from pytest_schedtest.bundled.scheduler.plugins.declared_features import NodeDeclaredFeatures
from pytest_schedtest.bundled.scheduler.plugins.dynamic_resources import DynamicResources
from pytest_schedtest.bundled.scheduler.plugins.fit import NodeResourcesFit
from pytest_schedtest.bundled.scheduler.plugins.gates import SchedulingGates
from pytest_schedtest.bundled.scheduler.plugins.host_ports import NodePorts
from pytest_schedtest.bundled.scheduler.plugins.node_affinity import NodeAffinity
from pytest_schedtest.bundled.scheduler.plugins.node_name import NodeName
from pytest_schedtest.bundled.scheduler.plugins.pod_affinity import InterPodAffinity
from pytest_schedtest.bundled.scheduler.plugins.preemption import DefaultPreemption
from pytest_schedtest.bundled.scheduler.plugins.prerequisite import Prerequisite
from pytest_schedtest.bundled.scheduler.plugins.priority_sort import PrioritySort
from pytest_schedtest.bundled.scheduler.plugins.spread import PodTopologySpread
from pytest_schedtest.bundled.scheduler.plugins.supported_fields import SupportedFields
from pytest_schedtest.bundled.scheduler.plugins.taints import TaintToleration
from pytest_schedtest.bundled.scheduler.plugins.volume_binding import VolumeBinding
from pytest_schedtest.bundled.scheduler.plugins.volume_limits import NodeVolumeLimits
from pytest_schedtest.bundled.scheduler.plugins.volume_restrictions import VolumeRestrictions
from pytest_schedtest.bundled.scheduler.plugins.volume_zone import VolumeZone
from pytest_schedtest.bundled.throttler.plugin import Throttler
from pytest_schedtest.files.errors import InputError

ENTRY_POINTS = "schedtest.scheduler_plugins"

DEFAULTS: tuple[type[Plugin], ...] = (
    SchedulingGates,
    PrioritySort,
    NodeUnschedulable,
    NodeName,
    TaintToleration,
    NodeAffinity,
    NodePorts,
    NodeResourcesFit,
    VolumeRestrictions,
    NodeVolumeLimits,
    VolumeBinding,
    VolumeZone,
    PodTopologySpread,
    InterPodAffinity,
    NodeDeclaredFeatures,
    DynamicResources,
    DefaultPreemption,
    BalancedAllocation,
    DefaultBinder,
)
OTHERS: tuple[type[Plugin], ...] = (
    SupportedFields,
    AnnotationPermit,
    Prerequisite,
    Throttler,
    Coscheduling,
    CapacityScheduling,
)


def plugin_names() -> list[str]:
    return [*(plugin.name for plugin in (*DEFAULTS, *OTHERS)), *entry_points(group=ENTRY_POINTS).names]


@cache
def find_plugin(name: str) -> type[Plugin] | None:
    """Returns the plugin's class. Another package's plugin is imported only now. Raises InputError."""
    if bundled := {plugin.name: plugin for plugin in (*DEFAULTS, *OTHERS)}.get(name):
        return bundled
    point = {point.name: point for point in entry_points(group=ENTRY_POINTS)}.get(name)
    if point is None:
        return None
    try:
        found = point.load()
    except Exception as error:  # noqa: BLE001 - its module may raise anything
        problem = f"can't load the plugin {name} from {point.value}: {error!r}; repair its package"
        raise InputError(problem) from None
    if not (isinstance(found, type) and issubclass(found, Plugin) and getattr(found, "name", None) == name):
        raise InputError(f"{point.value} must be a subclass of Plugin whose `name` is {name!r}; make it one")
    return found

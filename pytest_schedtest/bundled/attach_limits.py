"""Which volumes count against a node's attach limits, for the scheduler and the descheduler."""

from pytest_schedtest.kube.objects import Obj, dig, name_of, uid_of

VolumeId = tuple[str, str]
"""A CSI driver's name, and a value that identifies one volume of that driver."""

# The CSI drivers that replace the in-tree volume sources and provisioners.
_MIGRATED = {
    ("awsElasticBlockStore", "kubernetes.io/aws-ebs"): "ebs.csi.aws.com",
    ("azureDisk", "kubernetes.io/azure-disk"): "disk.csi.azure.com",
    ("cinder", "kubernetes.io/cinder"): "cinder.csi.openstack.org",
    ("gcePersistentDisk", "kubernetes.io/gce-pd"): "pd.csi.storage.gke.io",
    ("portworxVolume", "kubernetes.io/portworx-volume"): "pxd.portworx.com",
    ("vsphereVolume", "kubernetes.io/vsphere-volume"): "csi.vsphere.vmware.com",
}
_DRIVERS = {old: driver for names, driver in _MIGRATED.items() for old in names}


def limits_of(csi_node: Obj | None) -> dict[str, int]:
    """Returns how many volumes each driver can attach to the node. Drivers with no limit are left out."""
    drivers = dig(csi_node, "spec", "drivers") or ()
    return {d["name"]: count for d in drivers if (count := dig(d, "allocatable", "count")) is not None}


def id_of_volume(volume: Obj) -> VolumeId | None:
    """Returns a PersistentVolume's CSI driver and ID, or None if no CSI driver serves the volume."""
    spec = volume.get("spec") or {}
    if csi := spec.get("csi"):
        return csi["driver"], csi["volumeHandle"]
    return next(((_DRIVERS[source], name_of(volume)) for source in spec if source in _DRIVERS), None)


def id_of_claim(claim: Obj, volume: Obj | None, storage_class: Obj | None) -> VolumeId | None:
    """Returns the CSI driver and ID of a claim's volume. An unbound claim uses its class's driver."""
    if volume:
        return id_of_volume(volume)
    if storage_class:
        provisioner: str = storage_class["provisioner"]
        return _DRIVERS.get(provisioner, provisioner), uid_of(claim)
    return None

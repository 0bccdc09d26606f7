"""Seeded random nodes with devices, and claims that may or may not fit on them.

kube-scheduler 1.34 gets some claims wrong, and the `devices` suite covers those: `All` in a later entry of a
prioritized list or beside a constraint, and pools that are incomplete.
"""

from random import Random

from pytest_schedtest.harness.model.device_shorthands import ClaimForm, DeviceClassForm, SliceForm

ATTRIBUTES = 'device.attributes["traits.test"]'
SELECTORS = [
    f'{ATTRIBUTES}.model == "a"',
    f"{ATTRIBUTES}.cores >= 2",
    f'"numa" in {ATTRIBUTES} && {ATTRIBUTES}.numa != 0',
    f'{ATTRIBUTES}.firmware.compareTo(semver("1.9.0")) > 0',
    'device.capacity["traits.test"].memory.isGreaterThan(quantity("1100M"))',
]


class RandomDevices:
    """Holds the manifests of one cluster. Its names and its driver are its own."""

    def __init__(self, seed):
        self._random = random = Random(seed)
        self.name = name = f"devices-{seed}"
        self.nodes = [self._node(f"{name}-{n}") for n in range(3)]
        places = [{"nodeName": node["metadata"]["name"]} for node in self.nodes]
        places += [{"nodeSelector": {"rack": random.choice("ab")}}, {}][: random.randint(0, 2)]
        slices = [
            {"slice": f"{name}-{n}", "driver": f"{name}.test", "devices": self._devices(), **where}
            for n, where in enumerate(places)
        ]
        classes = [
            {"deviceClass": f"{name}-{n}", "driver": f"{name}.test", "selector": SELECTORS[:n]}
            for n in (0, 1)
        ]
        taken = [
            {"request": "r0", "driver": one["driver"], "pool": one["slice"], "device": "d0"}
            for one in slices
            if random.random() < 0.5
        ]
        self.allocation = {"devices": {"results": taken}}
        self.slices = [SliceForm.model_validate(one).manifest() for one in slices]
        self.classes = [DeviceClassForm.model_validate(one).manifest() for one in classes]
        self.holder = self._manifest({"claim": "holder", "requests": {"class": f"{name}-0"}})
        self.claims = [self._manifest(self._claim(f"c{n}")) for n in range(5)]
        self.pods = [random.sample([f"c{n}" for n in range(5)], random.choice([1, 1, 2])) for _ in range(5)]

    def _manifest(self, claim):
        return ClaimForm.model_validate(claim | {"merge": {"metadata": {"namespace": self.name}}}).manifest()

    def _node(self, name):
        room = {"pods": "100", f"sched.test/{name}": "1"}
        return {
            "metadata": {
                "name": name,
                "labels": {"rack": self._random.choice("ab"), "topology.kubernetes.io/zone": "near"},
            },
            "status": {"allocatable": room},
        }

    def _devices(self):
        pick = self._random.choice
        return [
            {
                "attributes": {
                    "traits.test/model": pick("aab"),
                    "traits.test/cores": pick([1, 2, 4]),
                    "traits.test/firmware": {"version": pick(["1.9.0", "1.10.0", "2.0.0-rc.1"])},
                    **pick([{}, {"traits.test/numa": 0}, {"traits.test/numa": 1}, {"traits.test/numa": 1}]),
                },
                "capacity": {"traits.test/memory": pick(["1Gi", "2G"])},
            }
            for _ in range(pick([1, 3, 4, 6]))
        ]

    def _claim(self, name):
        random = self._random
        is_constrained = random.random() < 0.4

        def request(*counts):
            selector = random.sample(SELECTORS, random.choice([0, 1]))
            return {
                "class": f"{self.name}-{random.choice('001')}",
                "count": random.choice(counts),
                "selector": selector,
            }

        first = (1, 1, 2, 3) if is_constrained else (1, 2, "All")
        requests = [
            {"firstAvailable": [request(*first), request(1, 2)]} if random.random() < 0.3 else request(*first)
            for _ in range(random.choice([1, 1, 2]))
        ]
        return {"claim": name, "requests": requests, "matchAttribute": ["traits.test/numa"] * is_constrained}

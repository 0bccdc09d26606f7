"""Small random clusters, with values close enough together that every rule is often at its boundary."""

import random

APPS = ("a", "b", "c")
NODES_EACH = 4


class RandomCluster:
    """Its namespaces, topology keys and nodes are its own, so many can share a control plane."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        self.name = f"c{seed}"
        self._keys = [f"{self.name}/zone", f"{self.name}/host"]
        self._spaces = [f"{self.name}-red", f"{self.name}-blue"]
        self.namespaces = [
            {"metadata": {"name": name, "labels": {"team": name, "cluster": self.name}}}
            for name in self._spaces
        ]
        self.nodes = [self.node(f"{self.name}-n{number}") for number in range(NODES_EACH)]
        self.occupants = [self.occupant(number) for number in range(self._random.randint(2, 7))]
        self.waiting = [self._pod(f"p{number}", rules=0.3) for number in range(10)]

    def _maybe(self, chance, make):
        return make() if self._random.random() < chance else None

    def _some(self, most, make):
        return [make() for _ in range(self._random.randint(1, most))]

    def node(self, name):
        pick = self._random.choice
        labels = {
            self._keys[0]: pick(["x", "x", "y", None]),
            self._keys[1]: name,
            "rank": pick(["1", "2", "10", None]),
        }
        room = {
            "cpu": pick(["2", "3", "4500m", "6"]),
            "memory": pick(["2Gi", "3G", "8Gi"]),
            "pods": pick(["2", "9", "9"]),
        }
        room |= {"sched.test/gpu": pick(["0", "1", "2"]), f"sched.test/{name}": "1"}
        effects = ["NoSchedule", "NoExecute", "PreferNoSchedule"]
        taints = self._maybe(0.3, lambda: [{"key": pick("kl"), "value": pick("vw"), "effect": pick(effects)}])
        return {
            "metadata": {"name": name, "labels": _present(labels) | {"topology.kubernetes.io/zone": "here"}},
            "spec": {"taints": taints, "unschedulable": self._random.random() < 0.08},
            "status": {"capacity": room, "allocatable": room},
        }

    def occupant(self, number):
        pod = self._pod(f"occupant-{number}", rules=0.15)
        pod["spec"]["nodeName"] = self._random.choice(self.nodes)["metadata"]["name"]
        return pod

    def _pod(self, name, *, rules):
        pick, maybe = self._random.choice, self._maybe
        required = "requiredDuringSchedulingIgnoredDuringExecution"
        affinity = {
            "nodeAffinity": maybe(
                rules, lambda: {required: {"nodeSelectorTerms": self._some(2, self._node_term)}}
            ),
            "podAffinity": maybe(rules, lambda: {required: self._some(2, self._pod_term)}),
            "podAntiAffinity": maybe(0.3, lambda: {required: self._some(2, self._pod_term)}),
        }
        keys = self._random.sample(self._keys, self._random.randint(1, 2))
        spec = {
            "containers": [self._container(f"main-{n}") for n in range(pick([1, 1, 2]))],
            "initContainers": [
                self._container(f"init-{n}") | {"restartPolicy": pick(["Always", None])}
                for n in range(pick([0, 0, 1, 2, 3]))
            ],
            "runtimeClassName": maybe(0.2, lambda: "heavy"),
            "nodeSelector": maybe(0.1, lambda: {self._keys[0]: pick("xy")}),
            "tolerations": maybe(0.6, lambda: self._some(2, self._toleration)),
            "affinity": _present(affinity),
            "topologySpreadConstraints": maybe(rules, lambda: [self._constraint(key) for key in keys]),
        }
        if port := maybe(0.3, self._port):
            pick(spec["containers"] + spec["initContainers"])["ports"] = [port]
        metadata = {
            "name": name,
            "namespace": pick([*self._spaces, self._spaces[0]]),
            "labels": {"app": pick(APPS)},
        }
        return {"metadata": metadata, "spec": _present(spec)}

    def _container(self, name):
        pick = self._random.choice
        gpu = _present({"sched.test/gpu": self._maybe(0.07, lambda: "1")})
        asked = {
            "cpu": pick([None, "250m", "500m", "1", "1500m"]),
            "memory": pick([None, None, "512Mi", "1G"]),
        }
        return {
            "name": name,
            "image": "pause",
            "resources": {"requests": _present(asked) | gpu, "limits": gpu},
        }

    def _port(self):
        pick = self._random.choice
        address = pick(["", "0.0.0.0", "127.0.0.1", "127.0.0.2"])  # noqa: S104 - nothing listens
        return {
            "containerPort": 80,
            "hostPort": 8080,
            "protocol": pick(["TCP", "TCP", "UDP"]),
            "hostIP": address,
        }

    def _toleration(self):
        pick = self._random.choice
        how = pick(
            [{"operator": "Exists"}, {"key": pick("kl"), "operator": "Exists"}, {"key": "k", "value": "v"}]
        )
        return how | {"effect": pick(["", "NoSchedule", "NoExecute"])}

    def _node_term(self):
        pick = self._random.choice

        def expression():
            operator = pick(["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"])
            values = {"Exists": [], "DoesNotExist": [], "Gt": ["1"], "Lt": ["9"]}.get(operator, ["1", "10"])
            return {"key": "rank", "operator": operator, "values": values}

        return {"matchExpressions": self._some(2, expression)}

    def _selector(self):
        pick = self._random.choice
        expression = {"key": "app", "operator": pick(["In", "NotIn"]), "values": self._random.sample(APPS, 2)}
        return pick([{"matchLabels": {"app": pick(APPS)}}, {"matchExpressions": [expression]}])

    def _pod_term(self):
        pick = self._random.choice
        where = pick(
            [
                {},
                {"namespaces": [pick(self._spaces)]},
                {"namespaceSelector": {"matchLabels": {"team": pick(self._spaces)}}},
                {"namespaceSelector": {"matchLabels": {"cluster": self.name}}},
            ]
        )
        return {"topologyKey": pick(self._keys), "labelSelector": self._selector(), **where}

    def _constraint(self, key):
        pick = self._random.choice
        return {
            "maxSkew": pick([1, 1, 2]),
            "topologyKey": key,
            "whenUnsatisfiable": "DoNotSchedule",
            "labelSelector": self._selector(),
            "minDomains": pick([None, None, 2, 5]),
            "nodeAffinityPolicy": pick([None, "Ignore"]),
            "nodeTaintsPolicy": pick([None, "Honor"]),
        }


def _present(mapping):
    return {key: value for key, value in mapping.items() if value is not None}

"""Label and field selectors, as objects and as query strings."""

import re
from collections.abc import Iterable, Mapping

from pytest_schedtest.kube.objects import Obj, dig, labels_of, name_of

_TERMS = re.compile(r"(?:[^,(]|\([^)]*\))+")
_SET_TERM = re.compile(r"(\S+)\s+(in|notin)\s*\((.*)\)")
_PAIR_TERM = re.compile(r"([^=!<>\s]+)\s*(==|=|!=|<|>)\s*(.*)")
_INTEGER = re.compile(r"[+-]?0*[0-9]{1,19}")
_INT64 = range(-(2**63), 2**63)
_OPERATORS = {"in": "In", "notin": "NotIn", "=": "In", "==": "In", "!=": "NotIn", "<": "Lt", ">": "Gt"}


def selects(selector: Obj | None, labels: Mapping[str, str]) -> bool:
    """Returns whether a LabelSelector matches. An empty one matches everything, and None matches nothing."""
    if selector is None:
        return False
    return has_labels(selector.get("matchLabels") or {}, labels) and meets(
        selector.get("matchExpressions") or (), labels
    )


def required_labels(selector: Obj) -> list[tuple[str, list[str]]]:
    """Returns each key in a LabelSelector's `matchLabels` and `In` terms, with the allowed values."""
    required = [(key, [value]) for key, value in (selector.get("matchLabels") or {}).items()]
    expressions = selector.get("matchExpressions") or ()
    return required + [(r["key"], r["values"]) for r in expressions if r["operator"] == "In"]


def has_labels(wanted: Mapping[str, str], labels: Mapping[str, str]) -> bool:
    return wanted.items() <= labels.items()


def meets(requirements: Iterable[Obj], labels: Mapping[str, str]) -> bool:
    """Returns whether labels meet every `{key, operator, values}` requirement. An unknown operator fails."""
    return all(_holds(r["operator"], labels.get(r["key"]), r.get("values") or []) for r in requirements)


def _holds(operator: str, value: str | None, values: list[str]) -> bool:
    match operator:
        case "In":
            return value in values
        case "NotIn":
            return value not in values
        case "Exists":
            return value is not None
        case "DoesNotExist":
            return value is None
        case "Gt" | "Lt":
            return value is not None and len(values) == 1 and compare_integers(value, operator, values[0])
    return False


def compare_integers(left: str, operator: str, right: str) -> bool:
    """Compares two texts as integers with `Gt` or `Lt`. Returns False unless both are 64-bit decimals."""
    if not all(_INTEGER.fullmatch(side) and int(side) in _INT64 for side in (left, right)):
        return False
    return int(left) > int(right) if operator == "Gt" else int(left) < int(right)


def parse_selector(query: str) -> list[Obj]:
    """Returns the requirements of a `labelSelector` or `fieldSelector` query parameter."""
    requirements = []
    for term in filter(None, map(str.strip, _TERMS.findall(query))):
        if found := _SET_TERM.fullmatch(term) or _PAIR_TERM.fullmatch(term):
            values = [value.strip() for value in found[3].split(",")]
            requirements.append({"key": found[1], "operator": _OPERATORS[found[2]], "values": values})
        else:
            operator = "DoesNotExist" if term.startswith("!") else "Exists"
            requirements.append({"key": term.lstrip("! "), "operator": operator})
    return requirements


def meets_fields(requirements: list[Obj], obj: Obj) -> bool:
    """Returns whether an object meets a parsed field selector. An absent field counts as empty or false."""
    fields = {}
    for requirement in requirements:
        value = dig(obj, *requirement["key"].split("."))
        if value is None:
            value = False if requirement.get("values") in (["true"], ["false"]) else ""
        fields[requirement["key"]] = str(value).lower() if isinstance(value, bool) else str(value)
    return meets(requirements, fields)


def selects_node(selector: Obj | None, node: Obj) -> bool:
    """Returns whether any term of a NodeSelector matches. None matches every node."""
    return selector is None or any(meets_term(term, node) for term in selector.get("nodeSelectorTerms") or ())


def meets_term(term: Obj, node: Obj) -> bool:
    """Returns whether a NodeSelectorTerm matches. An empty one matches nothing."""
    expressions, fields = term.get("matchExpressions") or (), term.get("matchFields") or ()
    return (
        bool(expressions or fields)
        and meets(expressions, labels_of(node))
        and meets(fields, {"metadata.name": name_of(node)})
    )

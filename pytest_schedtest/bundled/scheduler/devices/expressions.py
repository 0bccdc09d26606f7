"""Evaluates the CEL expressions that select devices, with Kubernetes' `quantity` and `semver` functions.

The CEL library has no opaque types, so a quantity or a version is a map with one canonical text.
"""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from cel_expr_python import cel
from cel_expr_python.ext import ext_bindings, ext_lists, ext_optional, ext_strings
from semver import Version

from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.quantity import parse_quantity

Value = dict[str, str]

_TYPES: dict[object, cel.Type] = {
    bool: cel.Type.BOOL,
    float: cel.Type.DOUBLE,
    int: cel.Type.INT,
    str: cel.Type.STRING,
    dict: cel.Type.Map(cel.Type.STRING, cel.Type.STRING),
}


def is_selected(expression: str, driver: str, device: Obj) -> bool:
    """Returns whether an expression selects a device. Raises ValueError if it can't be evaluated."""
    maps = {
        "attributes": _by_domain(driver, device.get("attributes") or {}, _attribute),
        "capacity": _by_domain(driver, device.get("capacity") or {}, lambda one: _quantity(one["value"])),
    }
    program = _compile(expression)
    result = program.eval(data={"device": {"driver": driver, **maps}})
    if result.type() == cel.Type.ERROR:
        # Looking up a domain that the device lacks gives an empty map, and any word may be such a domain.
        empty: Obj = {word: {} for form in (r"[-\w.]+", r"\w+") for word in re.findall(form, expression)}
        padded = {name: empty | known for name, known in maps.items()}
        result = program.eval(data={"device": {"driver": driver, **padded}})
    if result.type() != cel.Type.BOOL:
        raise ValueError(
            result.value() if result.type() == cel.Type.ERROR else "it is neither true nor false"
        )
    return bool(result.value())


def _by_domain(driver: str, entries: Obj, convert: Callable[[Obj], object]) -> Obj:
    domains: Obj = {}
    for qualified, entry in entries.items():
        domain, _, name = qualified.rpartition("/")
        domains.setdefault(domain or driver, {})[name] = convert(entry)
    return domains


def _attribute(typed: Obj) -> object:
    return _semver(typed["version"]) if "version" in typed else next(iter(typed.values()), None)


def _quantity(text: str) -> Value:
    return {"quantity": str(parse_quantity(text))}


def _semver(text: str, normalize: bool = False) -> Value:  # noqa: FBT001, FBT002 - CEL has no keywords
    if normalize and (found := re.fullmatch(r"v?([0-9]+(?:\.[0-9]+){0,2})(.*)", text)):
        numbers = [str(int(number)) for number in found[1].split(".")]
        text = ".".join(numbers if found[2] else [*numbers, "0", "0"][:3]) + found[2]
    return {"semver": str(Version.parse(text).replace(build=None))}


def _number(value: Value | int) -> Fraction:
    return Fraction(value if isinstance(value, int) else value["quantity"])


def _version(value: Value) -> Version:
    return Version.parse(value["semver"])


def _sign(number: Fraction) -> int:
    return (number > 0) - (number < 0)


def _compare(left: Value, right: Value) -> int:
    if "semver" in left:
        return _version(left).compare(_version(right))
    return _sign(_number(left) - _number(right))


def _is_integer(value: Value) -> bool:
    return _number(value).denominator == 1 and abs(_number(value)) < 2**63


def _as_integer(value: Value) -> int:
    if not _is_integer(value):
        raise ValueError("the quantity is not a 64-bit integer")
    return int(_number(value))


def _succeeds(parse: Callable[..., Value]) -> Callable[..., bool]:
    def check(*arguments: Any) -> bool:
        try:
            return bool(parse(*arguments))
        except ValueError:
            return False

    return check


def _declare(
    name: str, function: Callable[..., Any], result: type, *signatures: tuple[type, ...]
) -> cel.FunctionDecl:
    """Declares a function. One whose first argument is a quantity or a version is that value's method."""
    overloads = [
        cel.Overload(
            f"{name}-{index}",
            _TYPES[result],
            [_TYPES[parameter] for parameter in parameters],
            is_member=parameters[0] is dict,
            impl=function,
        )
        for index, parameters in enumerate(signatures)
    ]
    return cel.FunctionDecl(name, overloads)


@cache
def _environment() -> cel.Env:
    one, two = (dict,), (dict, dict)
    functions = [
        _declare("quantity", _quantity, dict, (str,)),
        _declare("isQuantity", _succeeds(_quantity), bool, (str,)),
        _declare("sign", lambda a: _sign(_number(a)), int, one),
        _declare("isInteger", _is_integer, bool, one),
        _declare("asInteger", _as_integer, int, one),
        _declare("asApproximateFloat", lambda a: float(_number(a)), float, one),
        _declare("add", lambda a, b: {"quantity": str(_number(a) + _number(b))}, dict, two, (dict, int)),
        _declare("sub", lambda a, b: {"quantity": str(_number(a) - _number(b))}, dict, two, (dict, int)),
        _declare("semver", _semver, dict, (str,), (str, bool)),
        _declare("isSemver", _succeeds(_semver), bool, (str,), (str, bool)),
        _declare("major", lambda a: _version(a).major, int, one),
        _declare("minor", lambda a: _version(a).minor, int, one),
        _declare("patch", lambda a: _version(a).patch, int, one),
        _declare("compareTo", _compare, int, two),
        _declare("isGreaterThan", lambda a, b: _compare(a, b) > 0, bool, two),
        _declare("isLessThan", lambda a, b: _compare(a, b) < 0, bool, two),
    ]
    extensions = [
        ext_bindings.ExtBindings(),
        ext_lists.ExtLists(),
        ext_optional.ExtOptional(),
        ext_strings.ExtStrings(),
    ]
    return cel.NewEnv(variables={"device": cel.Type.DYN}, functions=functions, extensions=extensions)


@lru_cache(maxsize=256)
def _compile(expression: str) -> cel.Expression:
    try:
        return _environment().compile(expression, disable_check=True)  # The API server has checked the types.
    except RuntimeError as error:
        raise ValueError(str(error).partition("\n")[0]) from None

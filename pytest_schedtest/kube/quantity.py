"""Resource quantities, such as `500m` and `2Gi`."""

import math
import re
from fractions import Fraction
from functools import lru_cache

_FORMAT = re.compile(r"([+-]?(?:[0-9]{1,30}\.?[0-9]{0,30}|\.[0-9]{1,30}))(?:[eE]([+-]?[0-9]{1,2})|(\w*))")
_SUFFIXES = {
    **{suffix: Fraction(1000) ** power for power, suffix in enumerate(["n", "u", "m", "", *"kMGTPE"], -3)},
    **{f"{letter}i": Fraction(1024) ** power for power, letter in enumerate("KMGTPE", 1)},
}


def parse_quantity(value: object) -> Fraction:
    """Returns a quantity such as `500m` as an exact number. Raises ValueError if it is invalid."""
    found = _FORMAT.fullmatch(str(value)) if isinstance(value, str | int | float) else None
    if not found or (found[3] or "") not in _SUFFIXES:
        raise ValueError(f"{value!r} is not a quantity; write it like 2, 500m, 1.5 or 64Mi")
    scale = Fraction(10) ** int(found[2]) if found[2] else _SUFFIXES[found[3]]
    return Fraction(found[1]) * scale


@lru_cache(maxsize=4096)
def milli(value: str | float) -> int:
    """Returns a quantity in thousandths, rounded up."""
    return math.ceil(parse_quantity(value) * 1000)


def format_milli(amount: int) -> str:
    return f"{amount}m" if amount % 1000 else str(amount // 1000)


@lru_cache(maxsize=4096)
def format_canonical(amount: int, *, binary: bool) -> str:
    """Formats thousandths with the largest suffix that gives a whole number. `binary` allows Ki, Mi etc."""
    suffixes = [suffix for suffix in _SUFFIXES if binary or not suffix.endswith("i")]
    values = ((Fraction(amount, 1000) / _SUFFIXES[suffix], suffix) for suffix in suffixes)
    value, suffix = min((pair for pair in values if pair[0].denominator == 1), key=lambda pair: abs(pair[0]))
    return f"{value}{suffix}" if amount else "0"

"""The base class of the models of users' files, and validation errors that name a line and a remedy."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    GetCoreSchemaHandler,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails

from pytest_schedtest.files.errors import InputError, Place, suggest
from pytest_schedtest.files.located import place_of, without
from pytest_schedtest.files.variables import Unknown, as_text

_EXPECTED = {
    "dict_type": "a mapping, like {key: value}",
    "model_type": "a mapping, like {key: value}",
    "list_type": "a list, like [a, b]",
    "string_type": "text",
    "int_type": "a whole number",
    "bool_type": "true or false",
}


class KeyProblemError(ValueError):
    """A validation error that names the faulty key of a mapping, so that the key's line can be shown."""

    def __init__(self, key: str | int, problem: str) -> None:
        super().__init__(problem)
        self.key = key


def file_key(field: str) -> str:
    """Returns the key that files use for a Python name: `bound_to` is `boundTo`, and `is_` is `is`."""
    return to_camel(field.rstrip("_")) if "_" in field else field


class Model(BaseModel):
    """The base of file models. Refuses unknown keys, converts no types, and treats a null value as absent."""

    model_config = ConfigDict(
        extra="forbid", strict=True, frozen=True, alias_generator=file_key, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any, info: ValidationInfo) -> Any:
        if not isinstance(data, Mapping):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data:
            if key not in known:
                remedy = suggest(key, [*known, *(info.context or ())])
                raise KeyProblemError(key, f"unknown key {key!r}; {remedy}")
        return without(data, [key for key, value in data.items() if value is None])

    @field_validator("*", mode="wrap")
    @classmethod
    def _skip_unknown_values(cls, value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        return value if isinstance(value, Unknown) else handler(value)


M = TypeVar("M", bound=BaseModel)


def validate(model: type[M], data: Any, place: Place | None = None, *, also: Collection[str] = ()) -> M:
    """Returns `data` as a `model`, or raises InputError. `also` has more keys to suggest for a typo."""
    try:
        return model.model_validate(data, context=also)
    except ValidationError as error:
        detail = error.errors(include_url=False)[0]
        cause = detail.get("ctx", {}).get("error")
        path = (*detail["loc"], cause.key) if isinstance(cause, KeyProblemError) else detail["loc"]
        raise InputError(_describe(detail), place_of(data, *path) or place) from None


def one_of(word: Any, choices: Collection[str], what: str) -> Any:
    """Returns `word` if it is in `choices`, or else raises ValueError with a suggestion."""
    if not isinstance(word, Unknown) and (not isinstance(word, str) or word not in choices):
        raise ValueError(f"unknown {what} {word!r}; {suggest(word, choices)}")
    return word


@dataclass(frozen=True)
class OneOf:
    """Annotates a field that must be one of some words. `what` names such a word in the error."""

    choices: Collection[str]
    what: str

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        check = AfterValidator(lambda word: one_of(word, self.choices, self.what))
        return check.__get_pydantic_core_schema__(source, handler)


def _describe(detail: ErrorDetails) -> str:
    key = ".".join(part for part in detail["loc"] if isinstance(part, str))
    context = detail.get("ctx", {})
    given = as_text(detail["input"])[:60]
    if detail["type"] == "missing":
        return f"the key {key!r} is missing; add it"
    if "error" in context:
        problem = str(context["error"])
    elif detail["type"] == "literal_error":
        choices = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        problem = f"{given!r} is not allowed; {suggest(given, choices)}"
    elif detail["type"] == "too_short":
        problem = "it is empty; add at least one entry"
    elif detail["type"] == "too_long" and isinstance(detail["input"], dict | list):
        problem = f"{len(detail['input']):,} are over the limit of {context['max_length']:,}; split them up"
    elif detail["type"] in _EXPECTED:
        problem = f"write {_EXPECTED[detail['type']]}, not {given!r}"
    else:
        problem = f"{detail['msg'].replace('Input should', 'it must')}, not {given}"
    return f"{key}: {problem}" if key else problem

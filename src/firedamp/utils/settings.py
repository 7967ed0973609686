"""The base class of every validated set of options."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from firedamp.utils.errors import InputError


class Settings(BaseModel):
    """Declares types and ranges. The defaults are in the public functions' signatures."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def from_options(cls, **values: Any) -> Self:
        """Validate `values`, or raise an `InputError` that names the first invalid parameter.

        A field `timestep_fs` is reported as the parameter `timestep`, with its unit.
        """
        try:
            return cls(**values)
        except ValidationError as error:
            first_error = error.errors()[0]
            reason = first_error["msg"].removeprefix("Value error, ")
            if not first_error["loc"]:
                raise InputError(f"{reason}.") from None
            field = str(first_error["loc"][0])
            parameter = field.removesuffix("_fs")
            unit = " fs" if field.endswith("_fs") else ""
            reason = reason.replace("Input should", "it should")
            raise InputError(
                f"`{parameter}` cannot be {first_error['input']!r}{unit}: {reason}{unit}."
            ) from None

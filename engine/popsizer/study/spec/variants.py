"""From a [[gas]] table to its variants: one for each point of its grid of parameters and sizes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from popsizer.errors import UsageError
from popsizer.job.goal import LARGEST_SIZE
from popsizer.job.options import parse_value, whole
from popsizer.job.params import Params, ParamValue, parse_params
from popsizer.job.subject import KINDS, USERS_CODE
from popsizer.study.spec.values import (
    Options,
    grid_points,
    is_list,
    listed,
    name_of_code,
    parse_name,
    subject_values,
    with_values,
)

NO_SIZE = "none"


class GaVariant(NamedTuple):
    name: str
    family: str
    varied: Params
    size: int | None
    options: Options
    on_instances: bool = False  # whether any of its problems has instances


def variants_of(given: Options) -> list[GaVariant]:
    options = dict(given)
    params, size = options.pop("params", {}), options.pop("size", None)
    if not isinstance(params, Mapping):
        raise UsageError(f"params must be a table, like {{ mutation = 0.01 }}, not {params!r:.80}.")
    family = _family(options)
    axes = {key: [_param(key, each) for each in listed(key, v)] for key, v in params.items()}
    in_name = {key for key, value in params.items() if is_list(value)}
    if size is not None:
        axes["size"] = [parse_value("size", _parse_size, each) for each in listed("size", size)]
        if NO_SIZE in axes["size"] and not options.keys() & set(USERS_CODE):
            raise UsageError('size = "none" goes with function or command. Give this GA a number.')
        if "no_size" in options:
            raise UsageError("Give size or no_size, not both.")
        if is_list(size):
            in_name.add("size")
    variants = []
    for point in grid_points(axes):
        values = dict(point)
        chosen = values.pop("size", None)
        varied = tuple(pair for pair in point if pair[0] in in_name)
        # Two tables that differ only in single values get different names without being asked.
        shown = varied if varied or "name" in options else point
        shown = tuple(pair for pair in shown if pair in varied or pair != ("size", NO_SIZE))
        own = options | {"params": values}
        if chosen == NO_SIZE:
            own["no_size"] = True
        fixed = chosen if isinstance(chosen, int) else None
        variants.append(GaVariant(with_values(family, shown), family, varied, fixed, own))
    return variants


def _family(options: Options) -> str:
    values = subject_values(options)
    if not values.keys() & set(KINDS):
        raise UsageError("Say what to run: ga, function, command or curve.")
    if "name" in options:
        return parse_name(options["name"])
    if "ga" in values:
        return str(values["ga"])
    if "function" in values:
        return name_of_code(values["function"])
    return parse_name(values.get("command") or values["curve"])


def _param(key: str, value: Any) -> ParamValue:
    return parse_value("params", parse_params, {key: value})[0][1]  # type: ignore[no-any-return]


def _parse_size(value: Any) -> int | str:
    if str(value).strip().lower() == NO_SIZE:
        return NO_SIZE
    try:
        return int(whole(1, LARGEST_SIZE)(value))
    except ValueError as error:
        raise ValueError(f'{error}, or "{NO_SIZE}"') from None

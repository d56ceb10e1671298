"""A list in `settings` is a sweep, unless the setting takes a list: then a list of lists is."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import product
from typing import Any, NamedTuple, get_args, get_origin

from pydantic import BaseModel, JsonValue

from elmolex.errors import ElmolexError
from elmolex.experiments.config.merging import merged
from elmolex.experiments.config.systems import System, layers_of, system_of
from elmolex.pipeline.neural.plugins import load_plugins, part_named
from elmolex.segmentation.settings import UDPipeSettings
from elmolex.store.network_settings import Extensible
from elmolex.strict import validated

Values = dict[str, JsonValue]
"""By dotted key."""
_Keys = tuple[str, ...]
_FIXED = ("hold_out", "needs_lexicon", "plugins", "supplied_tokenization", "tags_only")
"""These decide what is scored, so that the dev set could not choose."""


class Candidate(NamedTuple):
    values: Values
    system: System


def resolve_sweep(
    name: str, overrides: Mapping[str, Mapping[str, Any]], udpipe: UDPipeSettings
) -> list[Candidate]:
    """Every combination of the values. A system with no sweep has one."""
    preset, layers = layers_of(name, overrides)
    given = reduce(merged, layers, dict[str, Any]())
    for key in _FIXED:
        if _is_sweep((key,), given.get(key)):
            raise ElmolexError(f"settings.{name}.{key}: cannot be swept; define a system for each")
    # Their parts' settings may be lists too.
    load_plugins(validated(System, {"plugins": given.get("plugins")}, f"settings.{name}").plugins)
    lists = dict(_sweeps(given, ()))
    combinations = list(product(*lists.values()))
    # With no dev set, a tenth of the training set chooses.
    fixed = [{"hold_out": True}] * (len(combinations) > 1) + [_fixed(one, ()) for one in layers]
    return [
        Candidate(
            {".".join(keys): value for keys, value in zip(lists, values, strict=True)},
            system_of(name, preset, [*fixed, *map(_nested, lists, values)], udpipe),
        )
        for values in combinations
    ]


def _sweeps(values: Mapping[str, Any], above: _Keys) -> Iterator[tuple[_Keys, Sequence[Any]]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _sweeps(value, (*above, str(key)))
        elif _is_sweep(keys := (*above, str(key)), value):
            yield keys, value


def _fixed(values: Mapping[str, Any], above: _Keys) -> dict[str, Any]:
    return {
        key: _fixed(value, (*above, str(key))) if isinstance(value, Mapping) else value
        for key, value in values.items()
        if not _is_sweep((*above, str(key)), value)
    }


def _nested(keys: _Keys, value: Any) -> Any:
    return reduce(lambda inner, key: {key: inner}, reversed(keys), value)


def _is_sweep(keys: _Keys, value: object) -> bool:
    if not (isinstance(value, list | tuple) and value):
        return False
    if keys[:3] == ("transfer", "multilingual", "parser"):
        keys = keys[2:]
    if keys[1:2] == ("ensemble",):
        keys = keys[:1] + keys[3:]
    return _depth(value) > _list_depth(System, keys)


def _depth(value: object) -> int:
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list | tuple) else 0


def _list_depth(kind: Any, keys: _Keys, group: str = "") -> int:
    """How deeply the setting at those keys nests lists. `group` is the key of `kind` itself."""
    if keys and get_origin(kind) is dict:
        return _list_depth(get_args(kind)[1], keys[1:])
    if not (isinstance(kind, type) and issubclass(kind, BaseModel)):
        is_list = not keys and (get_origin(kind) or kind) in (tuple, list, set, frozenset, Sequence)
        return is_list + max((_list_depth(one, keys, group) for one in get_args(kind)), default=0)
    if keys and (field := kind.model_fields.get(keys[0])):
        return _list_depth(field.annotation, keys[1:], keys[0])
    part = part_named(group, keys[0]) if keys and issubclass(kind, Extensible) else None
    return _list_depth(part.Settings, keys[1:]) if part else 0

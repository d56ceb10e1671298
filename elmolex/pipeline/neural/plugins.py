"""Users' own features and heads: importing the code that registers them, and their settings."""

import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module, metadata
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

from pydantic import AfterValidator

from elmolex.errors import ElmolexError, unknown_name
from elmolex.pipeline.neural.parts import FEATURES, HEADS, Part, Registry
from elmolex.store.network_settings import NetworkSettings
from elmolex.strict import validated

ENTRY_POINTS = "elmolex.plugins"
_REGISTRIES: dict[str, Registry[Any]] = {"features": FEATURES, "heads": HEADS}
_sources_as_loaded: dict[str, list[bytes]] = {}


def _file_in_full(name: str) -> str:
    return str(Path(name).expanduser().resolve()) if name.endswith(".py") else name


Plugin = Annotated[str, AfterValidator(_file_in_full)]
"""A Python file, or the name of a module."""


def load_plugins(names: Iterable[str]) -> None:
    """Only ever with names that the user has given, never with those from a model or a result."""
    for name in map(_file_in_full, names):
        with _explained(name):
            if name.endswith(".py"):
                _run_file(name)
            else:
                _import(name)


def _run_file(path: str) -> None:
    """Again if it has been edited, and never from cached bytecode, which goes by whole seconds."""
    if _sources_as_loaded.get(path) != [source := Path(path).read_bytes()]:
        for registry in _REGISTRIES.values():
            for name in [name for name, part in registry.items() if part.__module__ == path]:
                del registry[name]
        module = sys.modules[path] = ModuleType(path)
        module.__file__ = path
        exec(compile(source, path, "exec"), vars(module))
        _sources_as_loaded[path] = [source]


def _import(module: str) -> None:
    sources = [path.read_bytes() for path in _files(import_module(module).__name__)]
    if _sources_as_loaded.setdefault(module, sources) != sources:
        raise ElmolexError("it has been edited since Python imported it; start Python again")


@contextmanager
def _explained(plugin: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        place = "".join([f", line {one.lineno}" for one in frames if one.filename == plugin][-1:])
        cause = getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
        cause = cause.removeprefix("ElmolexError: ")
        raise ElmolexError(f"the plugin {plugin}{place}: {cause}") from error


def _added(settings: NetworkSettings) -> Iterator[tuple[str, str, type[Part] | None]]:
    """The group, name and class of each key that is not ELMoLex's own."""
    names = [(key, name) for key in _REGISTRIES for name in getattr(settings, key).model_extra]
    return ((key, name, part_named(key, name)) for key, name in names)


def part_named(group: str, name: str) -> type[Part] | None:
    """Among the `features` or the `heads`."""
    if name not in _REGISTRIES[group]:
        # All of them, so that no name in a model has a say in what is imported.
        load_plugins(point.module for point in metadata.entry_points(group=ENTRY_POINTS))
    return _REGISTRIES[group].get(name)


def check_parts(settings: NetworkSettings) -> NetworkSettings:
    """Refuse an unknown part or setting. The result has users' parts with their defaults stated."""
    added: dict[str, dict[str, Any]] = {key: {} for key in _REGISTRIES}
    for key, name, part in _added(settings):
        group = getattr(settings, key)
        if not part:
            known = [*type(group).model_fields, *_REGISTRIES[key]]
            raise ValueError(f"{key}: {unknown_name('key', name, known)}")
        if (given := group.added.get(name)) is not None:
            try:
                own = validated(part.Settings, {} if given is True else given, f"{key}.{name}")
            except ElmolexError as error:
                raise ValueError(str(error)) from None
            added[key][name] = own.model_dump(mode="json")
    groups = {key: getattr(settings, key).with_added(parts) for key, parts in added.items()}
    return settings.model_copy(update=groups)


def require_parts(settings: NetworkSettings, origins: Mapping[str, str], folder: Path) -> None:
    """For a stored network."""
    for key, name, part in _added(settings):
        if not part:
            origin = origins.get(f"{key}.{name}", "its plugin")
            how = "name" if origin.endswith(".py") else "install, or name"
            raise ElmolexError(
                f"{folder}: needs the {_REGISTRIES[key].kind} '{name}', which is not part of "
                f"ELMoLex. It comes from {origin}, which you must {how} with --plugin "
                "(in Python and in a system's settings: `plugins`)"
            )
    try:
        check_parts(settings)
    except ValueError as error:
        raise ElmolexError(f"{folder}: its plugin has changed since training: {error}") from None


def origins_of(settings: NetworkSettings) -> dict[str, str]:
    """The name of each added part's file or distribution, and nothing of the machine's paths."""
    found = {}
    for key, name, part in _added(settings):
        if part and part.__module__.endswith(".py"):
            found[f"{key}.{name}"] = Path(part.__module__).name
        elif part:
            package = part.__module__.partition(".")[0]
            found[f"{key}.{name}"] = metadata.packages_distributions().get(package, [package])[0]
    return found


def source_files(plugins: Iterable[str], *networks: NetworkSettings) -> list[Path]:
    """Those of the plugins, and of the installed packages whose parts the networks switch on."""
    load_plugins(named := list(map(_file_in_full, plugins)))
    parts = (part for settings in networks for _, _, part in _added(check_parts(settings)))
    load_plugins(used := [part.__module__ for part in parts if part])
    return sorted({path for module in (*named, *used) for path in _files(module)})


def _files(module: str) -> list[Path]:
    """Its own, or those of its whole package."""
    top = sys.modules[module if module.endswith(".py") else module.partition(".")[0]]
    if folders := getattr(top, "__path__", None):
        return sorted(path for folder in folders for path in Path(folder).rglob("*.py"))
    if not (file := getattr(top, "__file__", None)):
        raise ElmolexError(f"{module}: a feature or head must be in a file, named in `plugins`")
    return [Path(file)]

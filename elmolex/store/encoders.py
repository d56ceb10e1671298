"""Where a pretrained transformer's files are: in a folder, or in Hugging Face's cache."""

import hashlib
import os
from pathlib import Path
from shlex import join

from elmolex.cache import cache_folder
from elmolex.errors import ElmolexError, require_module
from elmolex.formats.files import sha256, written_whole
from elmolex.store.network_settings import LOCAL, TransformerSettings

_CONFIG = "config.json"
_WEIGHTS = ("model.safetensors", "model.safetensors.index.json")
_CONVERSION = (
    "import sys, transformers as t; [kind.from_pretrained(sys.argv[1]).save_pretrained(sys.argv[2])"
    " for kind in (t.AutoModel, t.AutoTokenizer)]"
)


def fingerprint(folder: Path) -> str:
    parts = sorted(path for path in folder.iterdir() if path.suffix in (".safetensors", ".json"))
    return hashlib.sha256("".join(map(sha256, parts)).encode()).hexdigest()


def without_place(pinned: TransformerSettings) -> TransformerSettings:
    """As a model stores it. A folder's path goes into this user's cache instead."""
    if not pinned.folder:
        return pinned
    with written_whole(_note(pinned)) as partial:
        partial.write_bytes(bytes(pinned.folder))
    return pinned.model_copy(update={"model": LOCAL + pinned.name})


def located(pinned: TransformerSettings, model: Path | None = None) -> TransformerSettings:
    """With the path of a stored folder: beside the `model`, or else where training read it."""
    if not pinned.model.startswith(LOCAL):
        return pinned
    places = [model.absolute().parent / Path(pinned.name).name] if model else []
    if (note := _note(pinned)).is_file():
        places.append(Path(os.fsdecode(note.read_bytes())))
    for place in places:
        if place.is_dir() and fingerprint(place) == pinned.revision:
            return pinned.model_copy(update={"model": str(place)})
    raise ElmolexError(
        f"{model or 'the model'}: needs the transformer '{pinned.name}', as it was in training; "
        "put that folder beside the model's, or give its path as transformer.model in model.json"
    )


def _note(pinned: TransformerSettings) -> Path:
    return cache_folder("encoders") / Path(str(pinned.revision)).name


def fetch_config(settings: TransformerSettings) -> str:
    """Start the download of a transformer that the user has asked for. Returns its commit."""
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(settings.model, _CONFIG, revision=settings.revision)).parent.name


def require_named(pinned: TransformerSettings) -> None:
    """A model's manifest alone starts no download: whoever made the model wrote it."""
    from huggingface_hub import try_to_load_from_cache

    if pinned.folder:
        return
    cached = (
        try_to_load_from_cache(pinned.model, name, revision=pinned.revision)
        for name in (_CONFIG, *_WEIGHTS)
    )
    if not any(isinstance(path, str) for path in cached):
        raise ElmolexError(
            f"the model needs the transformer {pinned.model}, which has not been downloaded. "
            "To let ELMoLex fetch it from the Hugging Face hub, run this once:\n"
            + join(["hf", "download", pinned.model, _CONFIG, f"--revision={pinned.revision}"])
        )


def require_safetensors(pinned: TransformerSettings) -> None:
    """Fetch the weights. Left to itself, `transformers` would ask a service to convert others."""
    if not any(_has_file(pinned, name) for name in _WEIGHTS):
        raise ElmolexError(
            f"{pinned.model}: has no safetensors weights, and ELMoLex loads no pickle. "
            "If you trust it, convert it, and train with transformer.model=./converted:\n"
            + join(["python", "-c", _CONVERSION, pinned.model, "converted"])
        )


def _has_file(pinned: TransformerSettings, name: str) -> bool:
    from huggingface_hub import errors, hf_hub_download

    if pinned.folder:
        return (pinned.folder / name).is_file()
    try:
        hf_hub_download(pinned.model, name, revision=pinned.revision)
    except errors.RemoteEntryNotFoundError:
        return False
    return True


def require_extra() -> None:
    require_module("transformers", "best", "a transformer")

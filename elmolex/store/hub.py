"""A model folder that is a repository on the Hugging Face hub."""

import logging
import re
from pathlib import Path, PurePosixPath

from elmolex.errors import ElmolexError, require_library
from elmolex.store.encoders import fetch_config
from elmolex.store.folder import MANIFEST, read_manifest
from elmolex.store.network_settings import LOCAL

log = logging.getLogger(__name__)
PREFIX = "hf://"
_REPOSITORY = re.compile(r"(?P<id>\w[\w.-]*/\w[\w.-]*)(@(?P<revision>\w[\w./-]*))?", re.ASCII)


def is_repository(name: str) -> bool:
    """Whether it has the form `owner/name` or `owner/name@revision`."""
    return bool(_REPOSITORY.fullmatch(name))


def download(name: str) -> Path:
    """Fetch the manifest and the files that it lists into the hub's cache, all of one commit."""
    if not (parts := _REPOSITORY.fullmatch(name.removeprefix(PREFIX))):
        raise ElmolexError(f"{name}: write {PREFIX}owner/name or {PREFIX}owner/name@revision")
    require_library("huggingface_hub", name)
    import huggingface_hub as hub

    repository, revision, file = parts["id"], parts["revision"], MANIFEST
    try:
        if not isinstance(hub.try_to_load_from_cache(repository, file, revision=revision), str):
            # This asks once. With no network, a download would retry for long.
            hub.get_hf_file_metadata(hub.hf_hub_url(repository, file, revision=revision))
            log.info("fetching %s from the Hugging Face hub", repository)
        snapshot = Path(hub.hf_hub_download(repository, file, revision=revision)).parent
        for file in read_manifest(snapshot).files:
            if PurePosixPath(file).is_absolute() or ".." in PurePosixPath(file).parts:
                raise ElmolexError(f"its {MANIFEST} lists {file}, which is outside the model")
            hub.hf_hub_download(repository, file, revision=snapshot.name)
        # The user has named the hub, so the model's transformer may come from there too.
        pinned = read_manifest(snapshot).transformer
        if pinned and not (pinned.folder or pinned.model.startswith(LOCAL)):
            fetch_config(pinned)
    # Each version of the library passes on the exceptions of another HTTP client.
    except Exception as error:
        raise ElmolexError(f"{name}: {_cause(error, file)}") from None
    return snapshot


def _cause(error: Exception, file: str) -> str:
    from huggingface_hub import errors

    match error:
        case ElmolexError():
            return str(error)
        case errors.GatedRepoError():
            return "the repository is gated; ask for access, and run `hf auth login`"
        case errors.RepositoryNotFoundError():
            return "the hub has no such repository, or it is private and needs `hf auth login`"
        case errors.HFValidationError():
            return "no repository can have such a name"
        case errors.RevisionNotFoundError():
            return "the repository has no such revision"
        case errors.RemoteEntryNotFoundError():
            return f"the repository has no {file}"
        case errors.OfflineModeIsEnabled():
            return "it has not been downloaded, and HF_HUB_OFFLINE is set"
        case errors.LocalEntryNotFoundError():
            return f"{file} has not been downloaded, and the hub cannot be reached"
    return f"{file} cannot be fetched ({error})"

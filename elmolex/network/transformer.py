"""Loading the layers in use of a pretrained transformer."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from math import ceil
from typing import TYPE_CHECKING, Any

from elmolex.choices import Precision
from elmolex.errors import ElmolexError
from elmolex.network.feature_cache import FeatureCache
from elmolex.store.encoders import (
    fetch_config,
    fingerprint,
    require_extra,
    require_named,
    require_safetensors,
)
from elmolex.store.network_settings import NetworkSettings, TransformerSettings

if TYPE_CHECKING:
    import torch

    from elmolex.network.pretrained import Pretrained

_LONGEST = 512
# RoBERTa's first two positions are not for text.
_SPARE_POSITIONS = 2


def pin(settings: TransformerSettings) -> TransformerSettings:
    """Name the very weights and layers, so that a model always gets those that it learnt from."""
    with _explained(settings) as transformers:
        folder = settings.folder
        revision = fingerprint(folder) if folder else fetch_config(settings)
        config = transformers.AutoConfig.from_pretrained(settings.model, revision=revision)
    depth = config.num_hidden_layers
    layers = settings.layers or tuple(range(depth // 3 + 1, ceil(2 * depth / 3) + 1))
    if max(layers) > depth:
        raise ElmolexError(f"transformer.layers: {settings.model} has only {depth} layers")
    return settings.model_copy(update={"revision": revision, "layers": layers})


class Transformer:
    """Hands out one frozen copy, and another to each network that fine-tunes."""

    def __init__(
        self,
        pinned: TransformerSettings,
        device: "torch.device | str",
        cached: bool = False,
        precision: Precision = "fp32",
    ) -> None:
        self._pinned, self._device, self._cached = pinned, device, cached
        self._precision = precision

    def for_network(self, settings: NetworkSettings) -> "Pretrained | None":
        if not (feature := settings.features.transformer):
            return None
        return _load(self._pinned, self._device) if feature.fine_tune else self.frozen

    @cached_property
    def frozen(self) -> "Pretrained":
        pretrained = _load(self._pinned, self._device)
        pretrained.cache = FeatureCache.of_user() if self._cached else None
        self.reduce_precision(pretrained)
        return pretrained

    def reduce_precision(self, pretrained: "Pretrained") -> None:
        """A fine-tuned copy needs its own weights first."""
        import torch

        from elmolex.network.runtime import transformer_type

        device = torch.device(self._device)
        pretrained.compute_in(transformer_type(self._precision, device, self._pinned))


def _load(pinned: TransformerSettings, device: "torch.device | str") -> "Pretrained":
    from elmolex.network.pretrained import Pretrained

    with _explained(pinned) as transformers:
        if pinned.folder and fingerprint(pinned.folder) != pinned.revision:
            raise ElmolexError(f"{pinned.folder}: not the transformer that the model learnt from")
        require_named(pinned)
        try:
            config, tokenizer, module = _read(transformers, pinned, offline=True)
        # The hub is asked only for what an earlier download has left out.
        except Exception:
            require_safetensors(pinned)
            if pinned.folder:
                raise
            config, tokenizer, module = _read(transformers, pinned, offline=False)
    if config.is_encoder_decoder or not tokenizer.is_fast:
        raise ElmolexError(f"{pinned.model}: needs to be an encoder, with a tokenizer.json")
    if getattr(module, "pooler", None):
        module.pooler = None
    backend = tokenizer.backend_tokenizer
    backend.no_truncation()
    backend.no_padding()
    # Otherwise `<s>` in a user's text would be read as the start of one.
    backend.encode_special_tokens = True
    positions = getattr(config, "max_position_embeddings", _LONGEST) - _SPARE_POSITIONS
    return Pretrained(
        module.requires_grad_(False).to(device),
        backend.encode,
        pinned.layers,
        min(tokenizer.model_max_length, positions, _LONGEST),
        f"{pinned.revision} {pinned.layers}",
    )


def _read(transformers: Any, pinned: TransformerSettings, offline: bool) -> tuple[Any, Any, Any]:
    import torch

    where = {"revision": pinned.revision, "local_files_only": offline, "trust_remote_code": False}
    config = transformers.AutoConfig.from_pretrained(pinned.model, **where)
    config.num_hidden_layers = max(1, *pinned.layers)
    tokenizer = transformers.AutoTokenizer.from_pretrained(pinned.model, **where)
    _check_vocabulary(pinned, len(tokenizer), config)
    module = transformers.AutoModel.from_pretrained(
        pinned.model, config=config, dtype=torch.float32, use_safetensors=True, **where
    )
    return config, tokenizer, module


def _check_vocabulary(pinned: TransformerSettings, subwords: int, config: Any) -> None:
    """With no tokenizer file, `transformers` makes a tokenizer of only the special tokens."""
    if subwords < (expected := getattr(config, "vocab_size", 0)) / 2:
        raise ElmolexError(
            f"{pinned.model}: its tokenizer has {subwords} subwords and its weights {expected}, so "
            "words would be read as unknown; it needs the model's own tokenizer.json"
        )


@contextmanager
def _explained(settings: TransformerSettings) -> Iterator[Any]:
    """`transformers`, quiet meanwhile, with its many kinds of failure turned into one message."""
    require_extra()
    if settings.folder and not settings.folder.is_dir():
        hint = "; if it has moved, correct its path in model.json" * bool(settings.revision)
        raise ElmolexError(f"{settings.folder}: the transformer's folder is not there{hint}")
    import transformers

    logs = transformers.logging
    verbosity, shows_bars = logs.get_verbosity(), logs.is_progress_bar_enabled()
    logs.set_verbosity_error()
    logs.disable_progress_bar()
    try:
        yield transformers
    except ElmolexError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        if settings.folder:
            raise ElmolexError(f"{settings.folder}: not a usable transformer: {cause}") from None
        raise ElmolexError(
            f"cannot get the transformer {settings.model} from the Hugging Face hub: {cause}\n"
            "Check its name and the network. Without a network, copy a Hugging Face cache that "
            "has it to HF_HOME, or train with a folder as transformer.model."
        ) from None
    finally:
        logs.set_verbosity(verbosity)
        if shows_bars:
            logs.enable_progress_bar()

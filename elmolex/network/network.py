"""Features, an encoder and heads. The tagger, the parser and the language model are all this."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor, nn

from elmolex.lexicon.vectors import Vectors
from elmolex.network.batch import (
    PADDED_WORDS,
    Batch,
    Example,
    FormMemory,
    Forms,
    group_by_padded_size,
)
from elmolex.network.encoder import Encoder, shared_dropout
from elmolex.network.features.base import Feature
from elmolex.network.features.characters import CharacterFeature
from elmolex.network.features.cues import CueFeature
from elmolex.network.features.elmo import ElmoFeature
from elmolex.network.features.lexicon import LexiconAnalyses, LexiconAttention, LexiconTags
from elmolex.network.features.ngrams import NgramFeature
from elmolex.network.features.tags import TagFeature
from elmolex.network.features.transformer import TransformerFeature
from elmolex.network.features.word import WordFeature
from elmolex.network.heads.base import Companion, Head
from elmolex.network.heads.lemmas import LemmaHead
from elmolex.network.heads.next_word import NextWordHead
from elmolex.network.heads.segments import SegmentHead
from elmolex.network.heads.tags import TagHead
from elmolex.network.heads.tree import TreeHead
from elmolex.network.prediction import addresses_as_names, annotate_batch
from elmolex.network.pretrained import Pretrained
from elmolex.network.styles import StyleEmbedding
from elmolex.network.vocabulary import Vocabularies
from elmolex.pipeline.keep import KEEP_NOTHING, Keep
from elmolex.segmentation.learned import Scores
from elmolex.store.network_settings import (
    BoundarySettings,
    FeatureSettings,
    HeadSettings,
    NetworkSettings,
    TagHeadSettings,
)

_SEEN_BY_TAG_HEADS = ("transformer", "characters", "ngrams", "lexicon")
_SENTENCES_AT_ONCE = 64
# A segmenter's windows are long, and its states are narrow.
_PADDED_UNITS = 8000
_BOUNDARY_HEAD = TagHeadSettings(size=64)


class Network(nn.Module):
    def __init__(
        self,
        settings: NetworkSettings,
        vocabularies: Vocabularies,
        vectors: Vectors | None = None,
        language_model: "Network | None" = None,
        pretrained: Pretrained | None = None,
    ) -> None:
        super().__init__()
        self.settings = settings
        self.vocabularies = vocabularies.stored
        self.features = _build_features(
            settings.features, vocabularies, vectors, language_model, pretrained
        )
        sizes = [feature.size for feature in self.features.values()]
        input_size = sum(set(sizes) if settings.features.combine == "sum" else sizes)
        next_word = settings.heads.next_word
        self.encoder = Encoder(input_size, settings.encoder, next_word.bptt if next_word else None)
        spelling = sum(
            one.size for name, one in self.features.items() if name in _SEEN_BY_TAG_HEADS
        )
        self._widths = {"last": self.encoder.size, "first": self.encoder.size + spelling}
        self.heads = _build_heads(settings.heads, self._widths, vocabularies)
        self.styles = StyleEmbedding.if_needed(vocabularies, input_size)
        self.feature_modules = nn.ModuleDict(self.features)
        self.head_modules = nn.ModuleDict(self.heads)
        self.companion = self._build_companion(vectors)
        self._memory: FormMemory | None = None

    def _build_companion(self, vectors: Vectors | None) -> "Network | None":
        """Beside a transformer, a network learns too little from spelling to do without it."""
        if not (settings := self.settings.of_companion):
            return None
        companion = Network(settings, Vocabularies(self.vocabularies), vectors)
        for name, head in companion.heads.items():
            [share] = self.vocabularies.get(f"companion.{name}", [str(self.settings.companion)])
            self.heads[name].companion = Companion(
                head, companion._widths[head.reads], float(share)
            )
        return companion

    def set_companion_shares(self, shares: Mapping[str, float]) -> None:
        for name, head in self.heads.items():
            assert head.companion
            head.companion = head.companion._replace(share=shares[name])
            self.vocabularies[f"companion.{name}"] = [str(shares[name])]

    @property
    def language_model(self) -> "Network | None":
        elmo = self.features.get("elmo")
        return elmo.language_model if isinstance(elmo, ElmoFeature) else None

    @property
    def transformer(self) -> TransformerFeature | None:
        feature = self.features.get("transformer")
        return feature if isinstance(feature, TransformerFeature) else None

    @property
    def style_names(self) -> Sequence[str]:
        return self.styles.vocabulary.items if self.styles else ()

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def run_lstms_in(self, precision: torch.dtype) -> None:
        """For parsing. The weights are rounded in place."""
        for module in self.modules():
            if isinstance(module, nn.LSTM):
                module.to(precision)

    def train_lstms_in_bf16(self) -> None:
        for module in self.modules():
            if isinstance(module, Encoder | CharacterFeature):
                module.train_in_bf16()

    def freeze(self) -> None:
        """For parsing: the weights will not change again, so what follows from them is kept."""
        self._memory = FormMemory()
        for module in self.eval().modules():
            if isinstance(module, TagHead):
                module.fold_parts()

    def batch(self, examples: Sequence[Example]) -> Batch:
        return Batch(examples, self.device)

    def encode(self, batch: Batch) -> list[Tensor]:
        """The states of each encoder layer, `[sentences, longest, size]`."""
        return self._encode(self._embed(batch), batch)

    def _embed(self, batch: Batch) -> dict[str, Tensor]:
        return {name: feature.embed(batch) for name, feature in self.features.items()}

    def _encode(self, embedded: dict[str, Tensor], batch: Batch) -> list[Tensor]:
        parts = [
            self._dropped(vectors) if self.features[name].droppable else vectors
            for name, vectors in embedded.items()
        ]
        if self.settings.features.combine == "sum":
            by_size: dict[int, list[Tensor]] = defaultdict(list)
            for part in parts:
                by_size[part.shape[1]].append(part)
            parts = [torch.stack(group).sum(0) for group in by_size.values()]
        padded = batch.pad(torch.cat(parts, dim=1))
        rate = self.settings.features.unit_dropout
        padded = shared_dropout(padded, rate, self.training)
        if self.styles:
            padded = padded + self.styles(self.styles.numbers(batch))
        return self.encoder(padded, batch)

    def _dropped(self, vectors: Tensor) -> Tensor:
        """Drop a word's whole vector, so that the network learns to do without each feature."""
        if not self.training:
            return vectors
        kept = nn.functional.dropout(
            vectors.new_ones(len(vectors), 1), self.settings.features.dropout
        )
        return vectors * kept

    def _head_inputs(self, batch: Batch) -> dict[str, Tensor]:
        embedded = self._embed(batch)
        layers = self._encode(embedded, batch)
        inputs = {"last": batch.flatten(layers[-1])}
        if any(head.reads == "first" for head in self.heads.values()):
            spelling = [one for name, one in embedded.items() if name in _SEEN_BY_TAG_HEADS]
            inputs["first"] = torch.cat([batch.flatten(layers[0]), *spelling], dim=1)
        if not self.training:
            return inputs
        # The same units are dropped at every word of a sentence.
        ones = {
            name: one.new_ones(len(batch.lengths), one.shape[1]) for name, one in inputs.items()
        }
        rate = self.settings.heads.dropout
        return {
            name: one * nn.functional.dropout(ones[name], rate)[batch.sentence_of_word]
            for name, one in inputs.items()
        }

    def loss(self, batch: Batch) -> Tensor:
        """Summed over the heads and the batch's words."""
        states = self._head_inputs(batch)
        losses = [head.loss(states[head.reads], batch) for head in self.heads.values()]
        if self.companion:
            losses.append(self.companion.loss(batch))
        return torch.stack(losses).sum()

    @torch.inference_mode()
    def annotate(
        self, examples: Sequence[Example], confidence: bool = False, keep: Keep = KEEP_NOTHING
    ) -> None:
        """Write the predicted columns into the examples' words."""
        with addresses_as_names(self.heads, examples):
            for batch, states in self._encode_all(examples):
                annotate_batch(self.heads, states, batch, confidence, keep)

    @torch.no_grad()
    def evaluate(self, examples: Sequence[Example]) -> tuple[float, dict[str, float]]:
        """The dev score by which a model is selected, and the figure of each head that has gold."""
        counts = {
            head: sum(sum(head.has_gold(example.words)) for example in examples)
            for head in self.heads.values()
        }
        scores = {head: 0.0 for head, count in counts.items() if count}
        for batch, states in self._encode_all(examples):
            for head in scores:
                scores[head] += head.dev_score(states[head.reads], batch) / counts[head]
        return sum(scores.values()), {head.metric: head.figure(m) for head, m in scores.items()}

    @torch.inference_mode()
    def score_boundaries(self, examples: Sequence[Example]) -> list[Scores]:
        """For a segmenter: the scores of each example's units."""
        head, found = self.heads["segments"], dict[int, Scores]()
        assert isinstance(head, SegmentHead)
        for batch, states in self._encode_all(examples, _PADDED_UNITS):
            scores = head.scores(states[head.reads], batch)
            found.update(zip(map(id, batch.examples), scores, strict=True))
        return [found[id(example)] for example in examples]

    def _encode_all(
        self, examples: Sequence[Example], padded_words: int = PADDED_WORDS
    ) -> Iterator[tuple[Batch, dict[str, Tensor]]]:
        if self.training:
            self.eval()
        forms = Forms(examples, self._memory)
        by_length = sorted(examples, key=lambda example: len(example.words))
        for group in group_by_padded_size(by_length, _SENTENCES_AT_ONCE, padded_words):
            batch = Batch(group, self.device, forms)
            states = self._head_inputs(batch)
            for name, other in self.companion._head_inputs(batch).items() if self.companion else ():
                states[name] = torch.cat([states[name], other], dim=1)
            yield batch, states


def _build_features(
    settings: FeatureSettings,
    vocabularies: Vocabularies,
    vectors: Vectors | None,
    language_model: Network | None,
    pretrained: Pretrained | None,
) -> dict[str, Feature]:
    features: dict[str, Feature] = {}
    if settings.transformer:
        assert pretrained is not None
        features["transformer"] = TransformerFeature(settings.transformer, pretrained)
    if settings.cues:
        features["cues"] = CueFeature(settings.cues, vocabularies)
    if settings.word:
        features["word"] = WordFeature(settings.word, vocabularies, vectors)
    if settings.characters:
        features["characters"] = CharacterFeature(settings.characters, vocabularies)
    if settings.ngrams:
        features["ngrams"] = NgramFeature(settings.ngrams, vocabularies)
    if settings.tags:
        features["tags"] = TagFeature(settings.tags, vocabularies)
    if settings.lexicon and settings.lexicon.kind == "attention":
        features["lexicon"] = LexiconAttention(settings.lexicon, vocabularies)
    elif settings.lexicon and settings.lexicon.kind == "analyses":
        features["lexicon"] = LexiconAnalyses(settings.lexicon, vocabularies)
    elif settings.lexicon:
        features["lexicon"] = LexiconTags(settings.lexicon)
    if settings.elmo:
        assert language_model is not None
        features["elmo"] = ElmoFeature(language_model)
    return features


def _build_heads(
    settings: HeadSettings, widths: dict[str, int], vocabularies: Vocabularies
) -> dict[str, Head]:
    heads: dict[str, Head] = {}
    size = widths["last"]
    if tags := settings.tags:
        for column in tags.columns:
            heads[column] = TagHead(
                widths[tags.layer], column, tags, settings.dropout, vocabularies
            )
        if settings.lemmas:
            heads["lemma"] = LemmaHead(widths[tags.layer], tags, settings.dropout, vocabularies)
    if settings.tree:
        heads["tree"] = TreeHead(size, settings.tree, settings.dropout, vocabularies)
    if settings.next_word:
        heads["next_word"] = NextWordHead(size, settings.next_word, vocabularies)
    if isinstance(settings.boundaries, BoundarySettings):
        heads["segments"] = SegmentHead(size, settings.boundaries, settings.dropout, vocabularies)
    elif settings.boundaries:
        heads["boundary"] = TagHead(
            size, "boundary", _BOUNDARY_HEAD, settings.dropout, vocabularies
        )
    return heads

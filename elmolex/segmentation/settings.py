"""Settings of segmentation. UDPipe ignores options that it does not know, so they are checked."""

import re
from collections import Counter
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, NonNegativeFloat, PlainSerializer, PositiveInt, WrapSerializer

from elmolex.errors import unknown_name
from elmolex.strict import Strict

SPELLING, EVIDENCE, CONVENTIONS = "spelling.json", "evidence.json", "conventions.json"
"""What a segmenter keeps of its treebank, beside its network."""
_Item = TypeVar("_Item")
StoredSet = Annotated[frozenset[_Item], PlainSerializer(sorted, return_type=list[Any])]
"""Stored in order, so that the same training gives the same file."""
_Value = TypeVar("_Value")
_BY_KEY = WrapSerializer(lambda items, serialise: dict(sorted(serialise(items).items())))
StoredDict = Annotated[dict[str, _Value], _BY_KEY]
StoredCounts = Annotated[Counter[str], _BY_KEY]
"""Stored in order, as the order of counting would give the text away."""
Options = dict[str, int | float | str]
UDPIPE_PASSES = {
    "tokenizer": ("epochs", 100),
    "tagger": ("iterations", 20),
    "parser": ("iterations", 10),
}
"""By component, the option that says how often it reads its data, and UDPipe's default."""

_TOKENIZER = """model tokenize_url allow_spaces dimension epochs batch_size segment_size
    learning_rate learning_rate_final dropout initialization_range early_stopping detokenize run"""
_TAGGER = """models use_lemma provide_lemma use_xpostag provide_xpostag use_feats provide_feats
    dictionary_max_form_analyses dictionary_file dictionary_flat_lemmas dictionary_suffix_len
    guesser_suffix_len guesser_suffix_rules guesser_prefixes_max guesser_prefix_min_count
    guesser_enrich_dictionary iterations prune_features early_stopping templates run"""
_PARSER = """use_gold_tags embedding_upostag embedding_feats embedding_xpostag embedding_form
    embedding_form_file embedding_form_mincount embedding_lemma embedding_lemma_file
    embedding_lemma_mincount embedding_deprel transition_system transition_oracle iterations
    structured_interval hidden_layer batch_size learning_rate learning_rate_final l2 single_root
    early_stopping run"""


def _among(names: str) -> AfterValidator:
    def check(options: Options) -> Options:
        for name in options:
            # A number at the end chooses one of the tagger's models.
            if re.sub(r"_\d$", "", name) not in names.split():
                raise ValueError(unknown_name("UDPipe option", name, names.split()))
        return options

    return AfterValidator(check)


class UDPipeSettings(Strict):
    tokenizer: Annotated[Options, _among(_TOKENIZER)] = {}
    tagger: Annotated[Options, _among(_TAGGER)] = {}
    parser: Annotated[Options, _among(_PARSER)] = {}
    beam: PositiveInt = 5


class Word2VecSettings(Strict):
    """Skip-gram with negative sampling. The defaults are those of the UDPipe paper."""

    size: PositiveInt = 64
    window: PositiveInt = 10
    negative: PositiveInt = 5
    sample: NonNegativeFloat = 0.1
    epochs: PositiveInt = 15
    min_count: PositiveInt = 2


class Refinement(Strict):
    """Which of UDPipe's decisions a model replaces."""

    words: bool = False
    """By its segmenter's."""
    sentences: bool = False
    dictionary: bool = False
    """By ICU's, in scripts without spaces."""

    def __bool__(self) -> bool:
        return self.words or self.sentences or self.dictionary

"""Training UDPipe one component at a time, and joining trained components."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Literal

from ufal import udpipe

from elmolex.errors import ElmolexError
from elmolex.formats.partial import complete_in, with_gaps_guessed
from elmolex.formats.private import disguised
from elmolex.formats.sentence import Row, Sentence
from elmolex.segmentation.settings import Options

log = logging.getLogger(__name__)
Component = Literal["tokenizer", "tagger", "parser"]
_COMPONENTS: tuple[Component, ...] = ("tokenizer", "tagger", "parser")
_LONGEST_WORD_BYTES = 250
_LEAST_TEXT = 300


def train_udpipe(
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    options: Mapping[Component, Options],
    reuse: Mapping[Component, Path],
) -> bytes:
    """Train the components in `options`, copy those in `reuse`, and leave out the rest."""
    if "tagger" in options:
        # UDPipe would learn `_` as a tag or a lemma like any other.
        train, dev = with_gaps_guessed(_complete(train, "tagger", "upos")), complete_in(dev, "upos")
    if "parser" in options:
        train = _complete(train, "parser", "head", "deprel")
        if any(word.deprel == "ROOT" for sentence in train for word in sentence.words):
            cause = "UDPipe's parser needs root for ROOT; rename it, or train the system fast"
            raise ElmolexError(cause)
        dev = _held_out_for_parser(complete_in(dev, "head", "deprel"), options["parser"])
    sentences = _native(train)
    if (
        "tokenizer" in options
        and sum(len(w.form) for s in sentences for w in s.words) < _LEAST_TEXT
    ):
        log.warning("too little text to train a tokenizer: using UDPipe's rule-based one")
        options = {**options, "tokenizer": {"model": "generic"}}
    specs = dict.fromkeys(_COMPONENTS, "none")
    specs |= {name: f"from_model=file:{path}" for name, path in reuse.items()}
    specs |= {
        name: ";".join(f"{k}={v}" for k, v in given.items()) for name, given in options.items()
    }
    error = udpipe.ProcessingError()
    model = udpipe.Trainer.train(
        "morphodita_parsito", sentences, _native(dev), *specs.values(), error
    )
    if error.occurred() or not model:
        raise ElmolexError(f"UDPipe could not be trained: {error.message}")
    return bytes(model)


def _held_out_for_parser(dev: Sequence[Sentence], options: Options) -> Sequence[Sentence]:
    """UDPipe scores these with a parser whose `single_root` is uninitialised memory.

    The iteration that it keeps then differs between runs. Without them it keeps the last.
    """
    if str(options.get("early_stopping", 0)) == "0":
        return []
    log.warning("with early_stopping, UDPipe's parser may come out differently in each run")
    return dev


def _complete(sentences: Sequence[Sentence], component: Component, *columns: str) -> list[Sentence]:
    kept, wanted = complete_in(sentences, *columns), " and ".join(map(str.upper, columns))
    cause = f"UDPipe's {component} learns only from sentences with {wanted} for every word"
    if not kept:
        raise ElmolexError(f"{cause}, and there are none; the system fast learns from any")
    if len(kept) < len(sentences):
        log.warning("%s: %d of %d", cause, len(kept), len(sentences))
    return kept


def _disguised(row: Row, seed: int) -> Row:
    """UDPipe stores every form and lemma that it is given."""
    return replace(row, form=disguised(row.form, seed), lemma=disguised(row.lemma, seed))


def _native(sentences: Sequence[Sentence]) -> udpipe.Sentences:
    reader, converted = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    seeds = count()
    for sentence in sentences:
        longest = max(len(text.encode()) for w in sentence.rows for text in (w.form, w.lemma))
        if longest > _LONGEST_WORD_BYTES:
            log.warning("%s", sentence.error(f"left out of UDPipe's data: a {longest}-byte word"))
            continue
        rows = [_disguised(row, next(seeds)) for row in sentence.rows]
        reader.setText(replace(sentence, rows=rows).to_conllu())
        native, error = udpipe.Sentence(), udpipe.ProcessingError()
        if not reader.nextSentence(native, error):
            raise sentence.error(f"UDPipe cannot read it: {error.message}")
        converted.append(native)
    return converted

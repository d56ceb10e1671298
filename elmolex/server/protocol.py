"""What the parameters of UDPipe's `/process` ask of a model."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from elmolex.bridges.model import Model, parse_in_turn
from elmolex.choices import InputKind, StopAfter
from elmolex.errors import ElmolexError
from elmolex.formats.cells import TAGS
from elmolex.formats.epe import to_epe
from elmolex.formats.output import render
from elmolex.formats.sentence import Sentence, split_items
from elmolex.pipeline.options import Options
from elmolex.server import udpipe_formats
from elmolex.store.folder import Manifest

STEPS = {
    "tokenizer": ("normalized_spaces", "presegmented", "ranges"),
    "tagger": (),
    "parser": ("basic",),
}
"""Each with its options, like the formats."""
_INPUTS = {"conllu": ("v2",), "horizontal": (), "vertical": ()}
_OUTPUTS = {
    "conllu": ("v2",),
    "epe": (),
    "horizontal": ("paragraphs",),
    "plaintext": ("normalized_spaces",),
    "vertical": ("paragraphs",),
}
_PARAMETERS = ("data", "model", *STEPS, "input", "output")
Parameters = Mapping[str, str]


@dataclass(frozen=True)
class Served:
    """A model, under the name that it was given at the start."""

    name: str
    model: Model
    manifest: Manifest

    @property
    def steps(self) -> list[str]:
        return [step for step in STEPS if step != "parser" or not self.manifest.tags_only]

    @property
    def acknowledgements(self) -> list[str]:
        credits = [
            ", ".join(filter(None, map(treebank.get, ("name", "release", "licence"))))
            for treebank in self.manifest.provenance.get("treebanks", ())
        ]
        return ["ELMoLex", *credits]


def choose(models: Mapping[str, Served], parameters: Parameters) -> Served:
    """The first model is the default."""
    name = parameters.get("model") or next(iter(models))
    _check("model", name, models)
    return models[name]


def process(served: Served, parameters: Parameters) -> str:
    """A step runs if its parameter is present. The columns of any other stay as they were given."""
    for name in parameters:
        _check("parameter", name, _PARAMETERS)
    if "data" not in parameters:
        raise ElmolexError("the parameter 'data' is required")
    data = parameters["data"]
    steps = {s: _options(s, parameters[s], STEPS[s]) for s in STEPS if s in parameters}
    if "parser" in steps and "parser" not in served.steps:
        raise ElmolexError(f"the model '{served.name}' has no parser")
    input, _ = _format("input", parameters, _INPUTS)
    output, options = _format("output", parameters, _OUTPUTS)

    sentences = _annotate(served.model, data, input, steps)
    if output == "epe":
        return "".join(to_epe(sentence, at) for at, sentence in enumerate(sentences, 1))
    if output == "conllu":
        return "".join(render(sentences, "conllu"))
    keeps_spaces = "tokenizer" in steps and "normalized_spaces" not in steps["tokenizer"]
    if output == "plaintext" and keeps_spaces and not options:
        # Our CoNLL-U records neither carriage returns nor that the text ends with no space.
        return data
    return udpipe_formats.write(sentences, output, options)


def _annotate(
    model: Model, data: str, input: str, steps: Mapping[str, set[str]]
) -> Iterator[Sentence]:
    kind: InputKind = "conllu"
    tokenizer, read = steps.get("tokenizer", set()), None
    # As in UDPipe, the tokenizer overrides `input`, which clients send with it.
    if "tokenizer" in steps:
        kind = "lines" if "presegmented" in tokenizer else "text"
    elif input in udpipe_formats.READERS:
        read = partial(udpipe_formats.read, input)
    last: StopAfter = "parse" if "parser" in steps else "tag" if "tagger" in steps else "tokenize"
    keep_tags = "parser" in steps and "tagger" not in steps
    offsets, enhanced = "ranges" in tokenizer, "basic" not in steps.get("parser", ())
    options = Options(stop_after=last, keep_tags=keep_tags, offsets=offsets, enhanced=enhanced)
    sentences = parse_in_turn(model, data, kind, options, read)
    if keep_tags:
        given = parse_in_turn(model, data, kind, Options(stop_after="tokenize"), read)
        sentences = map(_with_tags_of, sentences, given)
    if "normalized_spaces" in tokenizer:
        sentences = map(_without_spaces, sentences)
    return sentences


def _with_tags_of(parsed: Sentence, given: Sentence) -> Sentence:
    """The parser has filled the blank tags on its way."""
    for word, original in zip(parsed.words, given.words, strict=True):
        for column in TAGS:
            setattr(word, column, getattr(original, column))
    return parsed


def _without_spaces(sentence: Sentence) -> Sentence:
    for row in sentence.rows:
        kept = (item for item in split_items(row.misc) if not item.startswith("Spaces"))
        row.misc = "|".join(kept) or "_"
    return sentence


def _format(
    parameter: str, parameters: Parameters, formats: Mapping[str, Collection[str]]
) -> tuple[str, set[str]]:
    name, _, options = parameters.get(parameter, "conllu").partition("=")
    _check(parameter, name, formats)
    return name, _options(name, options, formats[name])


def _options(owner: str, given: str, known: Collection[str]) -> set[str]:
    """UDPipe reads `ranges=0` as `ranges`, which cannot be what was meant: only 1 is a value."""
    options = {one.removesuffix("=1").removesuffix("=") for one in given.split(";") if one}
    for option in sorted(options):
        _check(f"{owner} option", option, known)
    return options


def _check(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        offered = ", ".join(known) or "none"
        raise ElmolexError(f"unknown {kind} '{name[:100]}'; this server has {offered}")

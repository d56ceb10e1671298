"""What the parameters of UDPipe's `/process` ask of a model."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from conllu.models import Token

from elmolex.bridges.document import Document
from elmolex.bridges.model import Model
from elmolex.bridges.token_lists import from_token_list
from elmolex.choices import InputKind, StopAfter
from elmolex.errors import ElmolexError
from elmolex.formats.cells import TAGS
from elmolex.server import udpipe_formats
from elmolex.store.folder import Manifest

STEPS = {"tokenizer": ("normalized_spaces", "presegmented", "ranges"), "tagger": (), "parser": ()}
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

    document = _annotate(served.model, data, input, steps)
    if output == "epe":
        return document.to_epe()
    if output == "conllu":
        return document.to_conllu()
    keeps_spaces = "tokenizer" in steps and "normalized_spaces" not in steps["tokenizer"]
    if output == "plaintext" and keeps_spaces and not options:
        # Our CoNLL-U records neither carriage returns nor that the text ends with no space.
        return data
    return udpipe_formats.write(map(from_token_list, document), output, options)


def _annotate(model: Model, data: str, input: str, steps: Mapping[str, set[str]]) -> Document:
    kind: InputKind = "conllu"
    tokenizer = steps.get("tokenizer", set())
    # As in UDPipe, the tokenizer overrides `input`, which clients send with it.
    if "tokenizer" in steps:
        kind = "lines" if "presegmented" in tokenizer else "text"
    elif input in udpipe_formats.READERS:
        data = udpipe_formats.as_conllu(data, input)
    last: StopAfter = "parse" if "parser" in steps else "tag" if "tagger" in steps else "tokenize"
    keep_tags = "parser" in steps and "tagger" not in steps
    document = model.parse(
        data, input=kind, stop_after=last, keep_tags=keep_tags, offsets="ranges" in tokenizer
    )
    if keep_tags:
        # The parser has filled the blank tags on its way.
        given = _words(model.parse(data, input=kind, stop_after="tokenize"))
        for word, original in zip(_words(document), given, strict=True):
            word.update({column: original[column] for column in TAGS})
    if "normalized_spaces" in tokenizer:
        for token in (token for sentence in document for token in sentence if token["misc"]):
            token["misc"] = {k: v for k, v in token["misc"].items() if not k.startswith("Spaces")}
    return document


def _words(document: Document) -> Iterator[Token]:
    return (token for sentence in document for token in sentence if isinstance(token["id"], int))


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

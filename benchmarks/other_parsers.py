"""Raw text to annotation with another parser, called as its own manual says: no ELMoLex code runs.

Usage: other_parsers.py udpipe|spacy|stanza MODEL TEXT OUTPUT
"""

import sys
from collections.abc import Iterator
from pathlib import Path


def with_udpipe(model: str, paragraphs: list[str]) -> Iterator[str]:
    from ufal.udpipe import Model, Pipeline

    if not (loaded := Model.load(model)):
        raise OSError(f"{model} is not a UDPipe model")
    pipeline = Pipeline(loaded, "tokenize", Pipeline.DEFAULT, Pipeline.DEFAULT, "conllu")
    # Naming the model here keeps it alive for as long as the pipeline is in use.
    return (pipeline.process(paragraph) for paragraph in paragraphs if loaded)


def with_spacy(model: str, paragraphs: list[str]) -> Iterator[str]:
    import spacy

    for document in spacy.load(model, exclude=["ner"]).pipe(paragraphs, batch_size=20):
        for t in document:
            yield f"{t.text}\t{t.lemma_}\t{t.pos_}\t{t.tag_}\t{t.morph}\t{t.head.i}\t{t.dep_}\n"


def with_stanza(language: str, paragraphs: list[str]) -> Iterator[str]:
    import stanza

    steps = "tokenize,mwt,pos,lemma,depparse"
    pipeline = stanza.Pipeline(
        language, processors=steps, download_method=None, use_gpu=False, verbose=False
    )
    return (f"{document:C}\n\n" for document in pipeline.stream(paragraphs))


def main(name: str, model: str, text: str, output: str) -> None:
    parsers = with_udpipe, with_spacy, with_stanza
    parse = {parser.__name__: parser for parser in parsers}[f"with_{name}"]
    paragraphs = Path(text).read_text(encoding="utf-8").strip().split("\n\n")
    try:
        annotated = parse(model, paragraphs)
    except OSError as error:
        sys.exit(f"{name}: {error}")
    with Path(output).open("w", encoding="utf-8") as stream:
        stream.writelines(annotated)


if __name__ == "__main__":
    main(*sys.argv[1:])

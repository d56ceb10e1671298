"""spaCy as an external system: trains a pipeline from scratch, and writes its parses as CoNLL-U.

It runs in an environment of its own, and imports nothing of ELMoLex.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import spacy
from spacy.cli.init_config import init_config
from spacy.cli.train import train as train_pipeline
from spacy.tokens import DocBin, Span
from spacy.training.converters import conllu_to_docs

_PIPELINE = ["tagger", "morphologizer", "trainable_lemmatizer", "parser"]
# The parser learns where sentences end from documents that hold several.
_SENTENCES_IN_A_DOCUMENT = 10


def train(train: Path, dev: Path, model: Path, language: str, seed: int, epochs: int) -> None:
    """With spaCy's own settings for a CPU, and no word vectors."""
    config = init_config(lang=_usable(language), pipeline=_PIPELINE, optimize="efficiency")
    with tempfile.TemporaryDirectory() as scratch:
        config.to_disk(settings := Path(scratch, "config.cfg"))
        overrides = {
            "paths.train": _converted(train, Path(scratch, "train.spacy")),
            "paths.dev": _converted(dev, Path(scratch, "dev.spacy")),
            "system.seed": seed,
            "training.max_epochs": epochs,
        }
        train_pipeline(settings, model, overrides=overrides)


def _usable(language: str) -> str:
    """`xx` is spaCy's tokenizer for a language that it lacks, or has only with another package."""
    try:
        spacy.blank(language)
    except ImportError:
        print(f"spaCy has no tokenizer for '{language}' here; using its multilingual one")
        return "xx"
    return language


def _converted(conllu: Path, target: Path) -> str:
    """spaCy has no multiword tokens, so it learns each as one word."""
    documents = conllu_to_docs(
        conllu.read_text(encoding="utf-8"), n_sents=_SENTENCES_IN_A_DOCUMENT, merge_subtokens=True
    )
    DocBin(docs=documents).to_disk(target)
    return str(target)


def parse(model: Path, text: Path, output: Path) -> None:
    pipeline = spacy.load(model / "model-best")
    # spaCy would make tokens of all whitespace but single spaces.
    paragraphs = [" ".join(part.split()) for part in text.read_text(encoding="utf-8").split("\n\n")]
    pipeline.max_length = max(map(len, paragraphs))
    sentences = (one for document in pipeline.pipe(paragraphs) for one in document.sents)
    with output.open("w", encoding="utf-8") as stream:
        for number, sentence in enumerate(sentences, 1):
            stream.write(f"# sent_id = {number}\n# text = {sentence.text}\n")
            stream.writelines(_rows(sentence))
            stream.write("\n")


def _rows(sentence: Span) -> Iterator[str]:
    for word in sentence:
        is_root = word.head.i == word.i
        columns = (
            word.i - sentence.start + 1,
            word.text,
            word.lemma_ or word.text,
            word.pos_ or "X",
            word.tag_ or "_",
            "|".join(sorted(str(word.morph).split("|"), key=str.lower)) or "_",
            0 if is_root else word.head.i - sentence.start + 1,
            "root" if is_root else word.dep_,
            "_",
            "_" if word.whitespace_ or word.i + 1 == len(word.doc) else "SpaceAfter=No",
        )
        yield "\t".join(map(str, columns)) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    training = commands.add_parser("train")
    for name in ("train", "dev", "model"):
        training.add_argument(name, type=Path)
    training.add_argument("--language", default="xx")
    training.add_argument("--seed", type=int, default=1)
    training.add_argument("--epochs", type=int, default=60)
    training.set_defaults(command=train)
    parsing = commands.add_parser("parse")
    for name in ("model", "text", "output"):
        parsing.add_argument(name, type=Path)
    parsing.set_defaults(command=parse)
    arguments = vars(parser.parse_args())
    arguments.pop("command")(**arguments)


if __name__ == "__main__":
    main()

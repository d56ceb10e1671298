"""The text of a model folder's README.md, which tells its data, licences and scores."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

import yaml
from tabulate import tabulate

from elmolex.evaluation.rounding import rounded
from elmolex.evaluation.score_file import ScoreFile
from elmolex.languages.ud_names import language_name
from elmolex.store.credits import credits_of
from elmolex.store.folder import MANIFEST, Manifest, read_manifest
from elmolex.store.ownership import has_unedited_card, store_card
from elmolex.treebanks.credits import licence_in_words

_METRICS = (
    "Sentences",
    "Words",
    "UPOS",
    "UFeats",
    "Lemmas",
    "UAS",
    "LAS",
    "MLAS",
    "BLEX",
    "ELAS",
    "EULAS",
)
_HUB_LICENCE = re.compile(r"cc-by(-sa|-nc-sa)?-[34]\.0|cc-by-nc(-nd)?-4\.0")
_HOLDINGS = (
    "The model holds sorted lists of its data's words, names among them, with their lemmas, tags, "
    "spellings and counts, some pairs of neighbouring words, and a short digest of each sentence, "
    "by which a guessed sentence can be confirmed. ELMoLex leaves out e-mail and web addresses, "
    "paths and words of three digits or more, except from a UDPipe model that it was handed. "
    "The model holds no running text and no comments."
)
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


def write_card(model: Path, score: ScoreFile | None = None) -> None:
    manifest = read_manifest(model)
    parts = (_metadata(manifest), *_overview(manifest), *_data(manifest), *_scores(score))
    store_card(model, "".join(f"{part}\n\n" for part in parts))


def add_scores(model: Path, score: ScoreFile) -> None:
    """Only those on its own treebank, so one job alone writes to the card."""
    if score.scored_set == score.treebank and has_unedited_card(model):
        write_card(model, score)


def _metadata(manifest: Manifest) -> str:
    """The front matter for the Hugging Face hub. It states a licence only if one fits all."""
    found: dict[str, object] = {"library_name": "elmolex", "pipeline_tag": "token-classification"}
    if language_name(manifest.language):
        found["language"] = manifest.language
    licence, *others = {one.licence.lower().replace(" ", "-") for one in credits_of(manifest)}
    alone = not others and not manifest.provenance.get("outside_resources")
    if alone and _HUB_LICENCE.fullmatch(licence):
        found["license"] = licence
    found["tags"] = ["universal-dependencies"]
    return f"---\n{yaml.safe_dump(found, sort_keys=False)}---"


def _overview(manifest: Manifest) -> Iterator[str]:
    language = language_name(manifest.language)
    kind = "tagger" if manifest.tags_only else "parser"
    yield f"# ELMoLex {kind} for {language or _plain(manifest.treebank)}"
    work = "tags and lemmas" if manifest.tags_only else "tags, lemmas and dependency trees"
    made = manifest.provenance
    yield (
        f"It splits text into sentences and words, and gives them {work}. ELMoLex "
        f"{made['versions']['elmolex']} trained it as the system {_plain(manifest.system)}. "
        f"`{MANIFEST}` has its settings and the checksums of its data."
    )
    yield "`MODEL` is this folder, or `hf://owner/name` for its repository on the Hugging Face hub:"
    named = (" ".join(name.split()) for name in manifest.settings.get("plugins", ()))
    options = "".join(f" --plugin {shlex.quote(name)}" for name in named)
    yield f"```sh\nelmolex parse MODEL story.txt{options}\n```"


def _data(manifest: Manifest) -> Iterator[str]:
    yield "## Data and licences"
    yield _HOLDINGS
    yield "So the licences of all the following apply to it."
    rows = [
        [_plain(one.title), _plain(licence_in_words(one.licence)), _plain(one.contributors)]
        for one in credits_of(manifest)
    ]
    yield _table(["source", "licence", "contributors"], rows)
    resources = list(manifest.provenance.get("outside_resources", ()))
    models = [name for name in resources if name.endswith(MANIFEST)]
    if teacher := manifest.provenance.get("teacher"):
        yield (
            f"It has learnt from {teacher['words']:,} model-labelled words of "
            f"{_plain(', '.join(teacher['text']))}. Their teacher was the system "
            f"{_plain(teacher['system'])}, trained for {_plain(teacher['treebank'])}."
        )
    if len(models) > bool(teacher):
        yield "It was trained further from another model, and holds what that one was made with."
    told = {*models, *(teacher["text"] if teacher else ())}
    resources = [one for one in dict.fromkeys(resources + manifest.pretrained) if one not in told]
    if resources:
        yield f"It also uses these, each under its own licence: {_plain(', '.join(resources))}."


def _scores(score: ScoreFile | None) -> Iterator[str]:
    yield "## Scores"
    if not score:
        yield "It has not been scored."
        return
    yield f"These are F1 scores in percent on {_plain(score.scored_set)}, by UD's official scorer."
    names = [name for name in _METRICS if name in score.headline]
    rows = []
    for kind, metrics in score.by_kind.items():
        split, _, gold = kind.partition("-")
        figures = (rounded(metrics[name]) for name in names)
        rows.append([split, "gold words" if gold else "raw text", *figures])
    yield _table(["set", "from", *names], rows)
    for split, share in score.seen.items():
        if share:
            yield f"{share:.1f}% of the {_plain(split)} words are in sentences that it trained on."
    if score.unchecked:
        models = _plain(", ".join(score.unchecked))
        yield f"Whether {models}, on which it builds, trained on these sentences is not known."
    if "cv" in score.by_kind:
        yield "`cv` is from cross-validation: each fold was parsed by a model of the other folds."
    if score.dev_metrics:
        yield (
            "`dev` is the dev set or else a held-out tenth of the training set. "
            "If it was used to select the model, its scores are a little high."
        )
    yield "Expect lower scores on text that is unlike the treebank's."


def _table(headers: list[str], rows: list[list[str]]) -> str:
    return tabulate(rows, headers, "github", disable_numparse=True)


def _plain(text: str) -> str:
    """A file's name or a README's line must not turn into Markdown or HTML."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

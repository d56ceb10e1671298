"""Which treebank a training sentence is from. Its annotation conventions are its style."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from elmolex.formats.sentence import Sentence

OWN_STYLE = ""
"""That of the first treebank, in which a model parses unless it is asked for another."""
_COMMENT = "elmolex_style"


def styles_of_files(
    own: Sequence[Path], others: Sequence[Path], dev: Sequence[Path]
) -> dict[Path, str]:
    """A file that is named as in UD goes by its treebank's code, and any other by its name."""
    stems = Counter(map(_stem, (*own, *others)))
    first = _code(own[0]) if own else None
    styles = {}
    for path in (*own, *others):
        if code := _code(path):
            styles[path] = OWN_STYLE if code == first else code
        elif path in others:
            stem = _stem(path)
            styles[path] = stem if stems[stem] == 1 else f"{path.absolute().parent.name}/{stem}"
    return styles | {
        path: code for path in dev if (code := _code(path)) and code in styles.values()
    }


def _code(path: Path) -> str | None:
    code, named_as_in_ud, _ = path.name.partition("-ud-")
    return code if named_as_in_ud else None


def _stem(path: Path) -> str:
    return "_".join(path.name.partition(".")[0].split())


def mark_style(sentences: Iterable[Sentence], style: str) -> None:
    for sentence in sentences if style else ():
        sentence.comments.append(f"# {_COMMENT} = {style}")


def style_of(sentence: Sentence) -> str:
    return sentence.comment(_COMMENT) or OWN_STYLE

"""Form embeddings for UDPipe's parser, trained on the treebank itself."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from elmolex.errors import require_module
from elmolex.formats.files import read_lines
from elmolex.formats.private import is_private
from elmolex.formats.sentence import Sentence
from elmolex.segmentation.settings import Options, Word2VecSettings


def require_extra() -> None:
    require_module("gensim", "word2vec", "word2vec")


def train_word2vec(
    sentences: Iterable[Sentence], settings: Word2VecSettings, seed: int, output: Path
) -> None:
    from gensim.models import Word2Vec

    # UDPipe looks a form up with no-break spaces, as a space would end it in the file.
    texts = [
        [word.form.replace(" ", "\xa0") for word in s.words if not is_private(word.form)]
        for s in sentences
    ]
    most = max(Counter(form for text in texts for form in text).values())
    model = Word2Vec(
        texts,
        sg=1,
        vector_size=settings.size,
        window=settings.window,
        negative=settings.negative,
        sample=settings.sample,
        epochs=settings.epochs,
        min_count=min(settings.min_count, most),
        seed=seed,
        # Several workers would make the result depend on their timing.
        workers=1,
    )
    model.wv.save_word2vec_format(str(output))


def embedding_options(vectors: Path) -> Options:
    """Those that make UDPipe's parser start from the file."""
    _, size = next(read_lines(vectors)).split()
    return {"embedding_form": size, "embedding_form_file": str(vectors)}

"""The comments that UD requires of a document and of each sentence."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import count

from elmolex.formats.normal_form import normalize
from elmolex.formats.sentence import Sentence
from elmolex.formats.sources import Source

log = logging.getLogger(__name__)
_NEW_DOCUMENT = re.compile(r"#\s*newdoc(\s|$)")
_SENTENCE_ID = re.compile(r"#\s*sent_id\s*=")
_PARALLEL_ID = re.compile(r"#\s*parallel_id\s*=\s*(.*)")


class Identifier:
    """Adds `newdoc`, `sent_id` and `text` comments where they are missing.

    `joined` says that several documents go into one file, where each needs its `newdoc` comment
    and no sentence id may come twice.
    """

    def __init__(self, joined: bool) -> None:
        self._joined = joined
        self._numbers = count(1)
        self._last_number = 0
        # Each id in use, with the last suffix that a repeat of it was given.
        self._given_ids: dict[str, int] = {}
        self._parallel_ids: set[str] = set()
        self._document: str | None = None
        self._in_document = self._unnamed_in_document = 0
        # Each document's name in a table of words, with the number of its last sentence there.
        self._in_table: dict[str, int] = {}
        self._warned = False
        # A shard may start in the middle of a document.
        self._has_start = False

    def __call__(
        self, source: Source, sentences: Sequence[Sentence], to_the_end: bool = True
    ) -> Iterator[Sentence]:
        if not source.continued:
            # A file's name need not be UTF-8.
            self._document = source.id and source.id.encode(errors="replace").decode()
            self._in_document = self._unnamed_in_document = 0
            self._has_start = True
            if source.is_record and source.id in self._in_table and not self._warned:
                self._warned = True
                cause = "so in a table of words the sentences of both are numbered through"
                log.warning(
                    "%s: an earlier text has the id '%s', %s", source.name, source.id, cause
                )
        joined = self._joined or source.is_record
        marks_document = joined or source.kind != "conllu"
        for sentence in sentences:
            self._in_document += 1
            if any(map(_NEW_DOCUMENT.match, sentence.comments)):
                self._document = sentence.comment("newdoc id") or self._document
            elif marks_document and self._has_start and self._in_document == 1:
                sentence.comments.insert(0, _new_document(source.id))
            if marks_document and to_the_end and sentence is sentences[-1]:
                # UD forbids SpaceAfter=No before the start of another document.
                *_, last = sentence.tokens()
                last.row.set_misc("SpaceAfter", None)
            sentence.document, sentence.number = self._document, self._in_document
            name = self._document or str(source.number or "")
            sentence.table_number = max(sentence.number, self._in_table.get(name, 0) + 1)
            self._in_table[name] = sentence.table_number
            self._set_id(sentence, joined)
            if joined:
                sentence.comments = list(map(self._unless_repeated, sentence.comments))
            if sentence.comment("text") is None:
                sentence.comments.append(f"# text = {sentence.spelled_text()}")
            yield sentence

    def _set_id(self, sentence: Sentence, joined: bool) -> None:
        given = sentence.comment("sent_id")
        if given is None:
            sentence.comments.append(f"# sent_id = {self._next_number(joined)}")
        elif joined and (free := self._take(given)) != given:
            at = next(i for i, text in enumerate(sentence.comments) if _SENTENCE_ID.match(text))
            sentence.comments[at] = f"# sent_id = {free}"

    def _unless_repeated(self, comment: str) -> str:
        """UD allows a `parallel_id` once in a file. A suffix would change its meaning."""
        if found := _PARALLEL_ID.match(comment):
            if (name := found[1].rstrip()) in self._parallel_ids:
                return f"# repeated_parallel_id = {name}"
            self._parallel_ids.add(name)
        return comment

    def _next_number(self, joined: bool) -> int:
        if not joined:
            self._unnamed_in_document += 1
            return self._unnamed_in_document
        self._last_number = next(n for n in self._numbers if str(n) not in self._given_ids)
        return self._last_number

    def _take(self, given: str) -> str:
        """The given id if it is free, or else the first free one of `given-2`, `given-3`..."""
        free, suffix = given, self._given_ids.get(given, 1)
        while self._is_taken(free):
            suffix += 1
            free = f"{given}-{suffix}"
        self._given_ids[free] = 1
        self._given_ids[given] = suffix
        return free

    def _is_taken(self, name: str) -> bool:
        numbered = name.isdecimal() and len(name) < 20 and 0 < int(name) <= self._last_number
        return numbered or name in self._given_ids


def _new_document(name: str | None) -> str:
    if not name:
        return "# newdoc"
    printable = "".join(c if c.isprintable() and c != " " else "_" for c in name)
    return f"# newdoc id = {normalize('NFC', printable)}"

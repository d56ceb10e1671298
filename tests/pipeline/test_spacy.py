"""Documents as spaCy's, and the component, against the real library."""

import pickle
import shutil
import tomllib
from dataclasses import fields
from importlib import import_module

import pytest

import elmolex
from elmolex.locations import PROJECT, SHIPPED_MODELS
from elmolex.pipeline.options import Options
from tests.pipeline.test_documents import TEXT
from tests.pipeline.test_noun_phrases import CASES, document_of, parsed
from tests.support import conllu

spacy = pytest.importorskip("spacy")
Doc, DocBin = spacy.tokens.Doc, spacy.tokens.DocBin
SPANISH = PROJECT / "tests/release/b81f5d2/models/udpipe-es_sample"
SALE, PHRASES = "Mr. Darcy bought a house in London.", ["Mr. Darcy", "a house", "London"]


def pipeline(language="xx", **config):
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    import_module(project["entry-points"]["spacy_factories"]["elmolex"].partition(":")[0])
    nlp = spacy.blank(language)
    nlp.add_pipe("elmolex", config={"model": "en", **config})
    return nlp


@pytest.fixture(scope="module")
def english():
    return pipeline("en")


@pytest.fixture(scope="module")
def model():
    return elmolex.load(SPANISH)


def chunks(doclike):
    return [" ".join(chunk.text.split()) for chunk in doclike.noun_chunks]


@pytest.mark.parametrize("text", [TEXT, "", "\ufeff \n", "\ufeffAl mar "])
def test_a_spacy_doc_has_the_same_text_and_sentences(model, text):
    document = model.parse(text)
    doc = document.to_spacy()
    assert (doc.text, chunks(doc)) == (text, document.noun_phrases())
    found = [" ".join(s.text.lstrip("\ufeff").split()) for s in doc.sents]
    assert list(filter(None, found)) == [sentence.metadata["text"] for sentence in document]


def test_spacy_matches_and_draws_the_trees():
    doc = document_of(
        conllu("""
            1-2 Dame
            1 Da dar VERB _ Mood=Imp 0 root
            2 me yo PRON _ _ 1 iobj
            3-4 del
            3 de de ADP _ _ 4 case
            4 él él PRON _ _ 1 obj _ SpaceAfter=No
            5 . . PUNCT _ _ 3 punct
        """)
    ).to_spacy()
    assert [(t.text, t.lemma_, t.pos_, t.dep_, t.head.i) for t in doc] == [
        ("Da", "dar", "VERB", "ROOT", 0),
        ("me", "yo", "PRON", "iobj", 0),
        ("del", "de él", "PRON", "obj", 0),
        (".", ".", "PUNCT", "punct", 2),
    ]
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"LOWER": "da", "MORPH": "Mood=Imp"}}
    child = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "it", "RIGHT_ATTRS": {"DEP": "iobj"}}
    matcher = spacy.matcher.DependencyMatcher(doc.vocab)
    matcher.add("order", [[verb, child]])
    assert [words for _, words in matcher(doc)] == [[0, 1]]
    assert ">iobj<" in spacy.displacy.render(doc, jupyter=False)


def test_the_component_parses_and_keeps_entities_and_contexts(model):
    nlp = pipeline(model=str(SPANISH))
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "DOG", "pattern": "perro"}])
    (doc, context), (empty, _) = nlp.pipe([(TEXT, "first"), ("", "second")], as_tuples=True)
    assert (context, len(empty), [entity.text for entity in doc.ents]) == ("first", 0, ["perro"])
    for other in (nlp(TEXT), model.parse(TEXT).to_spacy()):
        assert other.to_json()["tokens"] == doc.to_json()["tokens"]
        assert {other.lang_, *(token.lang_ for token in other)} == {"es"}


@pytest.mark.parametrize("language", ["cy", "ja"])
def test_any_language_has_its_name_and_the_documents_phrases(language):
    for tree, _ in CASES:
        document = parsed(tree, language)
        doc = document.to_spacy()
        assert (doc.lang_, chunks(doc)) == (language, document.noun_phrases())


def test_chunks_survive_every_copy(english):
    text = SALE.replace("a house", "a\r\nhouse") + "\n\nShe wept."
    doc = english(text)
    copies = [
        doc,
        pickle.loads(pickle.dumps(doc)),
        *DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(english.vocab),
        *english.pipe([text], n_process=2),
    ]
    for copy in copies:
        first, second = copy.sents
        assert (chunks(first), chunks(second)) == (PHRASES, ["She"])
        assert chunks(first.as_doc()) == chunks(copy)[:-1] == PHRASES
    merged = spacy.pipeline.merge_noun_chunks(english(SALE))
    assert [token.text for token in merged][:3] == ["Mr. Darcy", "bought", "a house"]


def test_other_pipelines_keep_their_chunker(english):
    words, heads = ["See", "the", "man", "Bob"], [0, 2, 0, 2]
    pos, deps = ["VERB", "DET", "NOUN", "PROPN"], ["ROOT", "det", "dobj", "flat"]
    for vocab in (spacy.blank("en").vocab, english.vocab):
        assert chunks(Doc(vocab, words, pos=pos, heads=heads, deps=deps)) == ["the man"]
    document = elmolex.load("en").parse(SALE)
    usual = (swedish := spacy.blank("sv").vocab).get_noun_chunks
    assert chunks(document.to_spacy(swedish)) == PHRASES and swedish.get_noun_chunks is usual
    assert chunks(pickle.loads(pickle.dumps(document.to_spacy(spacy.blank("en").vocab)))) == PHRASES


def test_the_component_has_every_option_of_parse(english):
    assert {field.name for field in fields(Options)} <= set(english.get_pipe_config("elmolex"))
    text = "It rained. Then a mon-\nster came."
    doc = pipeline(abbreviations=["rained."], join_hyphens=True, confidence=True)(text)
    assert (doc.text, len(list(doc.sents)), doc[-3].text) == (text, 1, "mon-\nster")
    assert doc[-3].lemma_ == "monster" and 0 < float(doc[0]._.elmolex_misc["ArcConfidence"]) <= 1
    with pytest.raises(elmolex.ElmolexError, match="need a tree"):
        chunks(pipeline(stop_after="tag")(SALE))


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model": "no/such/folder"}, "not a model folder"),
        ({"stop_after": "tags"}, "stop_after"),
        ({"style": "none"}, "no style"),
        ({"input": "conllu"}, "holds text"),
        ({"keep_heads": True}, "need keep_tokens"),
        ({"join_hyphen": True}, "join_hyphen"),
    ],
)
def test_a_wrong_config_is_refused_at_once(config, message):
    with pytest.raises((elmolex.ElmolexError, ValueError), match=message):
        pipeline(**config)


def test_given_tokens_stay_with_their_sentences_tags_and_heads():
    nlp = pipeline(keep_tokens=True)
    words = ["She", "didn't", "see", "New York", ".", "\n", "He", "left", "."]
    spaces = [True, True, True, False, False, False, True, False, False]
    doc = nlp(given := Doc(nlp.vocab, words, spaces))
    assert doc is given and [token.text for token in doc] == words
    assert (doc[1].lemma_, chunks(doc)) == ("do not", ["She", "New York", "He"])
    assert [sentence.start for sentence in doc.sents] == [0, 6]
    for starts in ([0], [0, 3, 5]):
        doc = nlp(Doc(nlp.vocab, words, spaces, sent_starts=[at in starts for at in range(9)]))
        assert [sentence.start for sentence in doc.sents] == starts
    nlp = pipeline(keep_tokens=True, keep_tags=True, keep_heads=True)
    given = Doc(nlp.vocab, ["Dogs", "bark"], pos=["PROPN", ""], heads=[0, 0], deps=["ROOT", "acl"])
    found = [(token.pos_, token.dep_) for token in nlp(given)]
    assert found[0] == ("PROPN", "ROOT") and found[1][0] and found[1][1] == "acl"


@pytest.mark.parametrize("keep_tokens", [False, True])
def test_a_bad_text_goes_to_the_error_handler_alone(keep_tokens):
    texts, failed = ["Dogs bark.", "a\0b", "", "c\0", "Yes."], []
    nlp = pipeline(keep_tokens=keep_tokens)
    assert next(docs := nlp.pipe(texts)).has_annotation("DEP")
    with pytest.raises(elmolex.ElmolexError, match="line 1: NUL"):
        next(docs)
    nlp.set_error_handler(lambda name, _, docs, error: failed.append((name, docs[0].text)))
    assert [doc.text for doc in nlp.pipe(texts)] == texts[::2]
    assert nlp(texts[1]).text == texts[1]
    assert failed == [("elmolex", texts[at]) for at in (1, 3, 1)]
    with pytest.raises(ValueError, match="E1041"):
        list(nlp.pipe(["Yes.", None]))
    skipping = pipeline(keep_tokens=keep_tokens, skip_unreadable=True).pipe(texts)
    assert [doc.has_annotation("DEP") for doc in skipping if doc.text] == [True, False, False, True]


def test_a_saved_pipeline_needs_neither_its_models_folder_nor_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SHIPPED_MODELS / "en", "mine")
    nlp = pipeline(model="mine", protect_pattern=r"\$[a-z]+!")
    monkeypatch.chdir(tmp_path / "mine")
    nlp.to_disk(tmp_path / "saved")
    monkeypatch.chdir(tmp_path)
    shutil.rmtree("mine")
    spacy.load("saved").to_disk("saved")
    loaded = spacy.load(shutil.move("saved", "moved"))
    assert loaded("Buy $abc! now")[1].text == "$abc!"
    assert (chunks(loaded(SALE)), loaded(SALE).lang_) == (PHRASES, "en")
    other = {"components.elmolex.model": str(SPANISH)}
    spacy.load("moved", config=other).to_disk("moved")
    assert spacy.load("moved")("Hoy").lang_ == "es"

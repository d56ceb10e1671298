# The English model that ships as `en`. docs/development.md says where its data comes from.
experiment: english
treebanks: [en_ewt]
systems: [en]
# ud_root replaces this.
ud_release: r2.15

data:
  en_ewt:
    test_sets: [en_lines, en_partut, en_pud]
    lemmas: wordnet
    raw_text:
      - english-text/fiction
      - english-text/news
      - english-text/speeches
      # All forty papers would outweigh every other genre.
      - english-text/biomedical/15320950.txt
      - english-text/biomedical/15328533.txt
      - english-text/biomedical/15619330.txt
      - english-text/biomedical/15676071.txt
      - english-text/biomedical/15921521.txt
      - english-text/biomedical/16026622.txt
      - english-text/biomedical/16121256.txt
      - english-text/biomedical/16504174.txt
      - english-text/biomedical/16507151.txt
      - english-text/biomedical/16579849.txt
      - model-written/en
    credits:
      - name: WordNet 3.0
        licence: WordNet 3.0 licence
        contributors: Princeton University
      - name: The Time Machine; Treasure Island; The Mysterious Affair at Styles; The Secret Garden
        licence: public domain in the United States
        contributors: Wells, H. G.; Stevenson, Robert Louis; Christie, Agatha; Burnett, Frances Hodgson
      - name: OneStopEnglish, the advanced level
        licence: CC BY-SA 4.0
        contributors: Vajjala, Sowmya; Lučić, Ivana
      - name: State of the Union addresses
        licence: public domain
        contributors: presidents of the United States
      - name: ten papers of the CRAFT corpus
        licence: CC BY
        contributors: the authors of each; its file is named by its PubMed ID
      - name: model-written text of other genres
        licence: MIT
        contributors: ELMoLex

settings:
  large:
    # The other English treebanks forbid commercial use, or are test sets here.
    related_words: 0
    # XLM-R knows English, and edited text is easy to segment.
    parser: {companion: 0}
    segmenter: {ensemble: 1}
  en:
    preset: fast
    teacher: large
    distillation: {passes: 6}
    round_weights: true
    segmenter:
      features: {word: {min_count: 4}, ngrams: {vocabulary_size: 10000}}
      training: {max_epochs: 8}
    parser:
      training: {batch_words: 800, common_names: 0.2}

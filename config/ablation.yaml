# Table 3 of the ELMoLex paper: what the language model and the lexicon add to the parser.
base: conll18
experiment: ablation
treebanks: [fr_spoken, el_gdt]
systems: [vanilla, nlm_init, elmo, lexicon, elmolex]
seeds: [1, 2, 3]
evaluate_on: dev
download: [lexicons]

settings:
  paper:
    # As in the submission. These tags owe nothing to the lexicon, so the parser's use of it shows.
    tags_from: udpipe
    epoch_folds: null
  vanilla:
    preset: paper
    parser: {features: {elmo: false, lexicon: none}}
  nlm_init:
    preset: vanilla
    lm_init: true
  elmo:
    preset: paper
    parser: {features: {lexicon: none}}
  lexicon:
    preset: paper
    needs_lexicon: true
    parser: {features: {elmo: false}}
  elmolex:
    preset: paper
    needs_lexicon: true

# Table 2 and Figures 3 to 5 of the ELMoLex paper: the neural tagger's inputs, against UDPipe.
base: conll18
experiment: tagger
treebanks: [fr_spoken, el_gdt, tr_imst, vi_vtb]
systems: [udpipe_tagger, cnn, lstm, lstm_n_hot, lstm_embedded]
seeds: [1, 2, 3]
evaluate_on: dev
download: [lexicons]

data:
  vi_vtb: {lexicon: null}

settings:
  udpipe_tagger:
    preset: udpipe
    tags_only: true
  lstm:
    preset: paper
    tags_only: true
    tagger: {features: {lexicon: none}}
  cnn:
    preset: lstm
    tagger: {features: {characters: {kind: cnn}}}
  lstm_embedded:
    preset: paper
    tags_only: true
    needs_lexicon: true
  lstm_n_hot:
    preset: lstm_embedded
    tagger: {features: {lexicon: {kind: n-hot}}}

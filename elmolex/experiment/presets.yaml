# What a key leaves out has the default of its settings class. See config/README.md.
udpipe: {}

# Appendix A of the ELMoLex paper.
paper:
  split_waw: true
  language_model:
    features:
      word: {size: 300}
      characters: {kind: cnn, embedding_size: 100, size: 100, window: 3}
      tags: {columns: [upos], size: 100}
    encoder: {layers: 3, size: 150}
    heads:
      next_word: {bptt: 10}
    training: {max_epochs: null}
  tagger:
    features:
      word: {size: 300}
      characters: {kind: lstm, embedding_size: 100, size: 300, window: 3}
      lexicon: {kind: embedded, size: 300}
      combine: sum
    encoder: {layers: 2, size: 400, recurrent_dropout: 0.5}
    heads:
      tags: {columns: [upos, xpos, feats], size: 400}
    training: {batch_size: 12}
  parser:
    features:
      word: {size: 300}
      characters: {kind: cnn, embedding_size: 100, size: 100, window: 3}
      tags: {columns: [upos, xpos], size: 100}
      lexicon: {kind: attention, size: 100}
      elmo: true
    encoder: {layers: 3, size: 512}
    heads:
      tree: {arc_size: 512, label_size: 128}

# One network for tags, lemmas and the tree; UDPipe only segments.
fast:
  udpipe:
    tokenizer: {epochs: 20}
  epoch_folds: null
  hold_out: false
  parser:
    features:
      word: {size: 48, dropout: 0.4}
      characters: {kind: lstm, embedding_size: 32, size: 128}
      ngrams: {size: 48, dropout: 0.25}
      lexicon: {kind: analyses, size: 32}
      dropout: 0.2
      unit_dropout: 0.25
    encoder: {layers: 3, size: 128, residual: true, dropout: 0.3, recurrent_dropout: 0.1}
    heads:
      tags: {size: 128, layer: first, factored: true, smoothing: 0.1}
      lemmas: true
      tree: {arc_size: 160, label_size: 64, labels: sum, distances: true, whole_tree: true}
      dropout: 0.2
    training:
      schedule: linear
      max_epochs: null
      batch_words: 400
      min_batches: 4
      learning_rate: 0.008
      betas: [0.9, 0.98]
      weight_decay: 0.1

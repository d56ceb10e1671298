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

# A small segmenter, and one network for tags, lemmas and the tree.
fast:
  udpipe:
    tokenizer: {epochs: 20}
  epoch_folds: null
  hold_out: false
  segmenter:
    features:
      cues: {size: 40}
      word: {size: 40, dropout: 0.3}
      ngrams: {size: 40, dropout: 0.25, longest: 4, inner: [], vocabulary_size: 15000}
      combine: sum
      dropout: 0.15
    encoder: {layers: 1, size: 48, recurrent_dropout: 0.1}
    heads:
      boundaries: {size: 48}
      dropout: 0.15
    training: &segmenter_training
      schedule: linear
      max_epochs: null
      batch_words: 520
      min_batches: 4
      learning_rate: 0.008
      continued_learning_rate: 0.003
      betas: [0.9, 0.98]
      weight_decay: 0.1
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
      tree:
        arc_size: 160
        label_size: 64
        labels: sum
        distances: true
        whole_tree: true
        ud_rules: true
      enhanced: {size: 32}
      dropout: 0.2
    training:
      schedule: linear
      max_epochs: null
      dropout_scale: null
      batch_words: 400
      min_batches: 4
      learning_rate: 0.008
      betas: [0.9, 0.98]
      weight_decay: 0.1
      bf16: true

# `fast` over a frozen transformer, which also finds boundaries and carries over to other languages.
best: &best
  udpipe:
    tokenizer: {epochs: 20}
  epoch_folds: null
  hold_out: false
  related_words: 60000
  transformer: &best_transformer {int8_with_avx2: true}
  transfer:
    multilingual:
      words: 2500
      misspelt: 0.5
      adaptation_epochs: 60
      parser:
        training: {learning_rate: 0.004, continued_learning_rate: 0.005}
  segmenter: &best_segmenter
    features:
      transformer: {size: 96, spacing: true, on_demand: true}
      cues: {size: 32}
      word: {size: 32, dropout: 0.3}
      ngrams: {size: 32, dropout: 0.25, longest: 4, inner: [], vocabulary_size: 15000}
      dropout: 0.15
    encoder: {layers: 2, size: 96, residual: true, dropout: 0.2, recurrent_dropout: 0.1}
    heads:
      boundaries: {size: 64}
      dropout: 0.15
    training: {<<: *segmenter_training, learning_rate: 0.006}
  parser: &best_parser
    companion: 0.35
    features:
      transformer: {size: 256, dropout: 0.2}
      word: {size: 48, dropout: 0.4}
      characters: {kind: lstm, embedding_size: 32, size: 128}
      ngrams: {size: 48, dropout: 0.25}
      lexicon: {kind: analyses, size: 32}
      dropout: 0.15
      unit_dropout: 0.25
    encoder: {layers: 2, size: 192, residual: true, dropout: 0.3, recurrent_dropout: 0.1}
    heads:
      tags: {size: 128, layer: first, factored: true, smoothing: 0.1}
      lemmas: true
      tree:
        arc_size: 192
        label_size: 96
        labels: sum
        distances: true
        whole_tree: true
        ud_rules: true
      enhanced: {size: 32}
      dropout: 0.2
    training: &best_training
      schedule: linear
      max_epochs: null
      dropout_scale: null
      batch_words: 400
      min_batches: 4
      learning_rate: 0.005
      continued_learning_rate: 0.002
      betas: [0.9, 0.98]
      weight_decay: 0.1
      bf16: true

# `best` over a larger transformer, trained for longer, and with more members.
large:
  <<: *best
  transformer: {<<: *best_transformer, model: FacebookAI/xlm-roberta-large}
  segmenter: {<<: *best_segmenter, ensemble: 3}
  parser:
    <<: *best_parser
    training: {<<: *best_training, epoch_scale: 2}
    ensemble:
      deep:
        features: {transformer: {size: 128, dropout: 0.4}}
        encoder: {layers: 3, size: 128}
        training: {learning_rate: 0.007}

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

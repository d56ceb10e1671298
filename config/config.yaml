# The sample run: every stage and all three routes, at sizes that take minutes.
# For real treebanks, start from conll18.yaml. config/README.md lists every key.
experiment: sample
ud_root: sample
treebanks: [es_sample, pt_sample, gl_sample]
systems: [udpipe, paper, fast]

data:
  es_sample: {lexicon: sample/lexicons/es.conllul}
  pt_sample: {lexicon: sample/lexicons/pt.conllul}
  gl_sample: {lexicon: sample/lexicons/gl.conllul, sources: [es_sample, pt_sample]}

udpipe:
  tokenizer: {dimension: 16, epochs: 1, learning_rate: 0.01}
  tagger: {iterations: 3}
  parser: {iterations: 5, hidden_layer: 50, structured_interval: 0}

settings:
  paper:
    tag_folds: 2
    epoch_folds: 2
    language_model:
      features:
        word: {size: 32}
        characters: {embedding_size: 16, size: 16}
        tags: {size: 16}
      encoder: {layers: 2, size: 16}
      training: {max_epochs: 4, batch_size: 16, learning_rate: 0.01}
    tagger:
      features:
        word: {size: 32}
        characters: {kind: cnn, embedding_size: 16, size: 32}
        lexicon: {size: 32}
        dropout: 0.15
      encoder: {layers: 1, size: 32}
      heads: {tags: {size: 64}, dropout: 0.1}
      training: {max_epochs: 12, min_batches: 8, batch_size: 16, learning_rate: 0.015}
    parser:
      features:
        word: {size: 16}
        characters: {embedding_size: 16, size: 16}
        tags: {size: 32}
        lexicon: {size: 16}
        dropout: 0.15
      encoder: {layers: 1, size: 48, recurrent_dropout: 0.1}
      heads: {tree: {arc_size: 48, label_size: 24}, dropout: 0.1}
      training: {max_epochs: 12, batch_size: 12, learning_rate: 0.015}
  fast:
    segmenter:
      encoder: {size: 32}
      heads: {boundaries: {size: 32}}
      training: {max_epochs: 15, batch_words: 300, learning_rate: 0.02}
    parser:
      encoder: {layers: 2, size: 64}
      training: {max_epochs: 20, batch_words: 200}

# After conll18.yaml, this tries every stage on every treebank at sizes that learn almost nothing:
#   snakemake --cores 2 --configfile config/conll18.yaml config/toy.yaml
experiment: toy
systems: [udpipe, paper, fast]

udpipe:
  tokenizer: {dimension: 16, epochs: 1, learning_rate: 0.01}
  tagger: {iterations: 1}
  parser: {iterations: 1, hidden_layer: 10, structured_interval: 0, embedding_form: 10}
  beam: 1

settings:
  paper:
    epoch_folds: 2
    fold_max_epochs: 1
    transfer: {max_epochs: 1, mixed_sentences: 50, mixed_udpipe_sentences: 50}
    language_model:
      features:
        word: {size: 16}
        characters: &characters {kind: cnn, embedding_size: 8, size: 16}
        tags: {size: 8}
      encoder: &encoder {layers: 1, size: 8}
      heads: {next_word: {vocabulary_size: 200}}
      training: &training {max_epochs: 1, batch_size: 64, min_batches: 1, learning_rate: 0.02}
    tagger:
      features: {word: {size: 16}, characters: *characters, lexicon: {size: 16}}
      encoder: *encoder
      heads: {tags: {size: 16}}
      training: *training
    parser:
      features: {word: {size: 16}, characters: *characters, tags: {size: 8}, lexicon: {size: 8}}
      encoder: *encoder
      heads: {tree: {arc_size: 16, label_size: 8}}
      training: *training
  fast:
    transfer: {mixed_sentences: 50, mixed_udpipe_sentences: 50}
    segmenter:
      features: {word: {size: 8}, ngrams: {size: 8}}
      encoder: *encoder
      heads: {boundaries: {size: 8}}
      training: {max_epochs: 1, batch_words: 1000, learning_rate: 0.03}
    parser:
      features: {word: {size: 16}, characters: *characters, ngrams: {size: 16}}
      encoder: *encoder
      heads: {tags: {size: 16}, tree: {arc_size: 16, label_size: 8}}
      training: {max_epochs: 1, batch_words: 1000}
  udpipe:
    transfer: {mixed_udpipe_sentences: 50}

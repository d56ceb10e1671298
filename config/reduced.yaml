# Smaller networks and fewer passes, which bring a study down to minutes a treebank. It goes after
# the study's own file:
#   snakemake --cores 2 --configfile config/tagger.yaml config/reduced.yaml
udpipe:
  tokenizer: {epochs: 8}
  tagger: {iterations: 5}

settings:
  paper:
    language_model:
      features: {word: {size: 128}, characters: {embedding_size: 32}, tags: {size: 32}}
      encoder: {size: 64}
      training: {max_epochs: 6}
    tagger:
      features: {word: {size: 100}, characters: {embedding_size: 32, size: 100}, lexicon: {size: 100}}
      encoder: {size: 128}
      heads: {tags: {size: 128}}
      training: {max_epochs: 10, learning_rate: 0.004}
    parser:
      features: {word: {size: 100}, characters: {embedding_size: 32}, tags: {size: 32}, lexicon: {size: 32}}
      encoder: {size: 128}
      heads: {tree: {arc_size: 128, label_size: 64}}
      training: {max_epochs: 10, learning_rate: 0.003}

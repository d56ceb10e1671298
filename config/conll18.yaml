# The recorded CoNLL 2018 run. It is also the base when --config names ud_root and no file is given:
#   snakemake --cores 2 --config ud_root=DIR lexicon_dir=DIR udpipe_dir=DIR
experiment: conll18
treebanks: [fr_spoken, hu_szeged, gl_treegal, kk_ktb]
systems: [udpipe, paper]

udpipe:
  # Its dev scores stop rising long before UDPipe's default of 100.
  tokenizer: {epochs: 20}

# The networks keep the sizes of Appendix A. Its schedule takes days on a CPU, so this one is short,
# with what helps a short one converge. Delete `settings` to train as the paper did.
settings:
  paper:
    tag_folds: 2
    fold_max_epochs: 10
    transfer: {source_tags: gold, max_epochs: 2}
    language_model:
      training: {max_epochs: 10, batch_size: 16, learning_rate: 0.003}
    tagger:
      features: {dropout: 0.1}
      encoder: {residual: true, dropout: 0.2, recurrent_dropout: 0.2}
      heads: {dropout: 0.2}
      training: {max_epochs: 12, min_batches: 20, learning_rate: 0.0025, averaging: 0.98}
    parser:
      features: {dropout: 0.2}
      encoder: {residual: true, dropout: 0.2, recurrent_dropout: 0.2}
      heads: {dropout: 0.2}
      training: {max_epochs: 16, batch_size: 16, learning_rate: 0.0015, averaging: 0.98}

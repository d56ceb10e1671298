# The CoNLL 2018 shared task. docs/workflow.md says what it costs.
# Without its downloads, it is also the base when no file is given and --config names real data:
#   snakemake --cores 2 --config ud_root=DIR 'treebanks=[hu_szeged]'
experiment: conll18
# The four groups of treebanks.tsv, which lists the 82 test sets with each one's transfer sources,
# lexicon and vectors.
treebanks: [big, small, pud, low-resource]
systems: [udpipe, paper, fast, best]

# ud_root, lexicon_dir and vectors_dir replace these.
ud_release: r2.2
download: [lexicons, vectors]

data:
  # The Latin lexicon seems to be made from this training file, so a parser would trust it too far.
  la_perseus: {lexicon: null}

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

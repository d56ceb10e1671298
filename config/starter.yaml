# Edit this file, then run `elmolex run` in its folder. As it stands, it trains on the sample data.
# Paths start from that folder. The results go to results/runs/<experiment>/.
experiment: mine
treebanks: [es_sample]
systems: [fast]  # or udpipe, or paper, whose published schedule takes days on a CPU

# To name treebanks of a Universal Dependencies release, such as hu_szeged:
# ud_root: ud-treebanks-v2.15

# Your own files. Only `train` is needed.
data:
  es_sample:
    train: sample/UD_Spanish-Sample/es_sample-ud-train.conllu
    dev: sample/UD_Spanish-Sample/es_sample-ud-dev.conllu
    test: sample/UD_Spanish-Sample/es_sample-ud-test.conllu
    lexicon: sample/lexicons/es.conllul
    # vectors: wiki.es.vec

# To change a system's settings:
# settings:
#   fast:
#     parser:
#       encoder: {layers: 3}
#       training: {max_epochs: 20}

# The English model that ships as `en`. docs/development.md says how to replace it.
experiment: english
treebanks: [en_ewt]
systems: [en]
# ud_root replaces this.
ud_release: r2.15

settings:
  # `fast`, trained for longer, and cut down to 6 MB.
  en:
    preset: fast
    round_weights: true
    segmenter:
      features: {word: {min_count: 4}, ngrams: {vocabulary_size: 6000}}
      training: {max_epochs: 8}
    parser:
      features: {ngrams: {vocabulary_size: 16000}}
      training: {max_epochs: 15, batch_words: 600, common_names: 0.2}

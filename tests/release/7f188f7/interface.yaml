# The names that this release offered.
commands:
  train: --train --out --dev --from --system --lexicon --vectors --raw-text --udpipe-model --language
    --set --seed --encoding --resource-encoding --threads --device --overwrite
  parse: --input --format --output -o --keep-tags --offsets --confidence --encoding --threads --device
    --precision
  evaluate: --json --encoding --system-encoding
  compare: --samples --seed --json --encoding --system-encoding
  tira: --models --presegmented --encoding --threads --device --precision
  run: ''
  papers: --only
  status: ''
  init: ''
python:
  load: path device threads precision
  Model.parse: text input keep_tags offsets confidence
  Model.parse_many: texts input keep_tags offsets confidence
  Document.to_conllu: ''
  Document.to_epe: ''
config:
  .: base experiment treebanks systems seed seeds evaluate_on export_epe threads device ud_release download
    urls ud_root mix_dir lexicon_dir unimorph_dir vectors_dir udpipe_dir data tira udpipe settings
  urls: treebank lexicons vectors
  data.*: train dev test merge test_sets tokenization language encoding resource_encoding lexicon vectors
    raw_text start_from udpipe_model udpipe_from sources
  tira: test_sets presegmented
  udpipe: tokenizer tagger parser beam
settings:
  .: udpipe word2vec supplied_tokenization needs_lexicon tags_only split_waw transformer segmenter language_model
    tagger parser tags_from tag_folds epoch_folds hold_out fold_max_epochs lm_init transfer max_vectors
  udpipe: tokenizer tagger parser beam
  word2vec: size window negative sample epochs min_count
  transformer: model revision layers int8
  parser: features encoder heads training
  parser.features: transformer word characters ngrams tags lexicon elmo combine dropout unit_dropout
  parser.features.transformer: size dropout spacing fine_tune
  parser.features.word: size min_count dropout
  parser.features.characters: kind embedding_size size window
  parser.features.ngrams: size longest inner vocabulary_size dropout
  parser.features.tags: columns size
  parser.features.lexicon: kind size
  parser.encoder: layers size recurrent_dropout dropout residual
  parser.heads: tags lemmas tree next_word boundaries dropout
  parser.heads.tags: columns size layer factored smoothing
  parser.heads.tree: arc_size label_size labels distances whole_tree
  parser.heads.next_word: vocabulary_size bptt
  parser.training: batch_size batch_words max_epochs min_batches learning_rate continued_learning_rate
    transformer_learning_rate betas clip weight_decay schedule patience decay max_decays averaging
  transfer: source_tags max_epochs mixed_sentences mixed_udpipe_sentences multilingual
  transfer.multilingual: words adaptation_epochs start_below start_sources

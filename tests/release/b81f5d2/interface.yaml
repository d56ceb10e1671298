# The names that this release offered.
commands:
  get: --system --set --ud-root --ud-release --mirror --dry-run --overwrite --threads --device --verbose
  models: --remove
  train: --out --train --dev --folds --learning-curve --from --system --lexicon --vectors --teacher --raw-text
    --udpipe-model --language --set --seed --encoding --resource-encoding --threads --device --overwrite
    --verbose
  parse: --input --text-column --id-column --skip-unreadable --format --output -o --keep-tags --keep-heads
    --mark-predicted --abbreviations --join-hyphens --token-separator --expand-tokens --style --offsets
    --confidence --encoding --threads --device --precision
  evaluate: --json --encoding --system-encoding
  compare: --samples --seed --json --encoding --system-encoding
  show: --output -o --encoding
  review: --model --json --output -o --limit --folds --system --from --lexicon --set --seed --encoding
    --threads --device
  tira: --models --presegmented --encoding --threads --device --precision
  run: ''
  papers: --only
  status: ''
  init: ''
python:
  load: path device threads precision
  Model.parse: text input keep_tags offsets confidence keep_heads mark_predicted abbreviations join_hyphens
    token_separator expand_tokens style
  Model.parse_many: texts input keep_tags offsets confidence keep_heads mark_predicted abbreviations join_hyphens
    token_separator expand_tokens style
  Document.to_conllu: ''
  Document.to_epe: ''
  Document.to_pandas: ''
  Document.to_spacy: vocab
config:
  .: base experiment treebanks systems baseline seed seeds evaluate_on export_epe redo_outdated threads
    device ud_release download urls ud_root mix_dir lexicon_dir unimorph_dir vectors_dir udpipe_dir data
    corpora negation tira udpipe settings
  urls: treebank lexicons vectors
  data.*: train dev test cross_validate learning_curve merge test_sets tokenization language encoding
    resource_encoding lexicon vectors raw_text start_from udpipe_model udpipe_from sources
  corpora.*: text input encoding text_column id_column shard_mb model system treebank
  negation: corpus sherlock wapiti
  tira: test_sets presegmented
  udpipe: tokenizer tagger parser beam
settings:
  .: udpipe word2vec supplied_tokenization needs_lexicon tags_only split_waw transformer segmenter language_model
    tagger parser tags_from tag_folds epoch_folds hold_out fold_max_epochs lm_init transfer max_vectors
    related_words teacher distillation round_weights
  udpipe: tokenizer tagger parser beam
  word2vec: size window negative sample epochs min_count
  transformer: model revision layers int8 int8_with_avx2
  segmenter: features encoder heads companion training
  segmenter.features: transformer word characters ngrams tags lexicon elmo cues combine dropout unit_dropout
  segmenter.features.transformer: size dropout spacing fine_tune on_demand
  segmenter.features.word: size min_count dropout
  segmenter.features.characters: kind embedding_size size window
  segmenter.features.ngrams: size longest inner vocabulary_size dropout
  segmenter.features.tags: columns size
  segmenter.features.lexicon: kind size
  segmenter.features.cues: size
  segmenter.encoder: layers size recurrent_dropout dropout residual
  segmenter.heads: tags lemmas tree next_word boundaries dropout
  segmenter.heads.tags: columns size layer factored smoothing
  segmenter.heads.tree: arc_size label_size labels distances whole_tree ud_rules
  segmenter.heads.next_word: vocabulary_size bptt
  segmenter.heads.boundaries: size
  segmenter.training: batch_size batch_words max_epochs min_batches learning_rate continued_learning_rate
    transformer_learning_rate betas clip weight_decay schedule patience decay max_decays averaging common_names
    bf16
  transfer: source_tags max_epochs mixed_sentences mixed_udpipe_sentences multilingual
  transfer.multilingual: words misspelt parser adaptation_epochs start_below start_sources
  distillation: passes least_confidence gold_only

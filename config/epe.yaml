# Tables 1 and 6 of the UDPipe paper at EPE 2017: its English settings, on one treebank and on two.
# Its runs 0 and 1 are beam20 and supplied on en_ewt, and run 2 is beam20 on en_merged.
# They take hours; epe-laptop.yaml is a smaller study.
experiment: epe
treebanks: [en_ewt, en_merged]
systems: [beam20, supplied, beam5]
ud_release: r2.2
export_epe: true

data:
  en_ewt:
    test_sets: [en_lines, en_pud]
  en_lines:
    test_sets: [en_ewt, en_pud]
  en_merged:
    merge: [en_lines, en_ewt]
    test_sets: [en_lines, en_ewt, en_pud]

udpipe:
  tokenizer:
    {dimension: 64, epochs: 100, batch_size: 50, segment_size: 50, learning_rate: 0.002, dropout: 0.1}
  tagger:
    {models: 2, guesser_suffix_rules_1: 10, guesser_enrich_dictionary_1: 6, guesser_suffix_rules_2: 4}
  parser:
    transition_system: projective
    transition_oracle: dynamic
    structured_interval: 8
    hidden_layer: 200
    batch_size: 10
    learning_rate: 0.01
    learning_rate_final: 0.001
    # UDPipe divides it by the training tokens, which gives the paper's 1.5e-6 at 200,000.
    l2: 0.3

settings:
  beam20:
    preset: udpipe
    word2vec: {}
    udpipe: {beam: 20}
  beam5:
    preset: beam20
    udpipe: {beam: 5}
  supplied:
    preset: beam20
    supplied_tokenization: true
    # For a test set with no `tokenization` file, UDPipe's rule-based tokenizer stands in.
    udpipe: {tokenizer: {model: generic}}

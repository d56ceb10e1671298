# From the ELMoLex paper, by study and measure.

# Table 2 has one neural figure. It stands under the variant that the paper's text finds best.
tagger UPOS:
  systems: [udpipe_tagger, cnn, lstm, lstm_embedded]
  af_afribooms: [95.53, null, 95.33, null]
  da_ddt: [95.18, null, null, 95.54]
  el_gdt: [94.80, null, null, 95.48]
  fr_sequoia: [95.78, null, null, 96.13]
  fr_spoken: [93.70, null, null, 95.71]
  hu_szeged: [92.56, null, null, 93.07]
  sv_lines: [94.37, null, null, 95.27]
  tr_imst: [91.02, null, 91.08, null]
  vi_vtb: [77.80, 77.10, null, null]
  zh_gsd: [83.24, 84.26, null, null]

# Table 3.
ablation LAS:
  systems: &ablation [vanilla, nlm_init, elmo, lexicon, elmolex]
  el_gdt: [81.43, 82.06, 82.09, 82.48, 82.48]
  fr_spoken: [61.83, 61.97, 62.07, 62.28, 62.49]
  it_postwita: [64.95, 66.35, 65.27, 65.67, 65.63]
  nl_lassysmall: [73.57, 74.08, 74.10, 74.23, 74.05]
  ro_rrt: [81.21, 81.08, 81.39, 81.60, 81.47]
  tr_imst: [53.72, 53.67, 54.00, 54.16, 53.97]
  uk_iu: [78.62, 78.73, 79.21, 79.14, 78.87]
ablation parser minutes:
  systems: *ablation
  el_gdt: [148, 687, 764, 1358, 2028]
  fr_spoken: [94, 141, 175, 275, 383]
  it_postwita: [369, 225, 266, 600, 518]
  nl_lassysmall: [230, 751, 779, 979, 500]
  ro_rrt: [430, 1139, 1325, 1694, 890]
  tr_imst: [249, 624, 735, 670, 1559]
  uk_iu: [316, 271, 330, 731, 1891]

# Table 8 gives the scores with neural tags, and their gains. Left out: the treebanks whose
# submission had neural tags already, and one whose figures are unclear.
tags UPOS:
  systems: &tags [udpipe_tags, neural_tags]
  da_ddt: [95.44, 95.53]
  de_gsd: [91.58, 91.97]
  eu_bdt: [92.34, 92.74]
  fr_sequoia: [95.84, 96.66]
  fr_spoken: [92.94, 94.63]
tags LAS:
  systems: *tags
  da_ddt: [81.22, 81.69]
  de_gsd: [77.64, 77.09]
  eu_bdt: [80.45, 79.94]
  fr_sequoia: [85.32, 87.31]
  fr_spoken: [66.41, 66.98]
tags MLAS:
  systems: *tags
  da_ddt: [70.47, 69.19]
  de_gsd: [36.95, 37.24]
  eu_bdt: [63.40, 61.84]
  fr_sequoia: [74.70, 76.11]
  fr_spoken: [53.30, 54.10]
tags BLEX:
  systems: *tags
  da_ddt: [71.74, 72.57]
  de_gsd: [67.94, 67.71]
  eu_bdt: [72.50, 72.02]
  fr_sequoia: [79.13, 81.43]
  fr_spoken: [55.96, 56.60]

# Table 6 of the UDPipe paper, on the English test set of UD 2.0, which is now en_ewt: Words, Sentences,
# UPOS, XPOS, UAS and LAS from plain text, then the last four from gold tokens.
intrinsic:
  UDPipe, run 0: [99.0, 75.3, 93.5, 92.9, 80.3, 77.2, 94.4, 93.8, 84.6, 81.3]
  UDPipe, run 1 (supplied tokens): [96.2, 59.9, 90.7, 90.0, 74.6, 71.8, 94.4, 93.8, 84.6, 81.3]
  UDPipe, run 2 (merged): [99.0, 75.3, 93.4, 92.6, 79.8, 76.7, 94.4, 93.6, 84.0, 80.6]

# Table 4 of the UDPipe paper: F1 of scope match, scope tokens, event match and full negation.
negation:
  UDPipe, run 0: [79.13, 88.41, 63.95, 58.83]
  UDPipe, run 1 (supplied tokens): [77.86, 88.16, 68.50, 61.62]
  UDPipe, run 2 (merged): [80.29, 89.43, 63.75, 59.95]
  Stanford-Paris, run 6: [82.63, 89.11, 70.34, 66.16]

# Table 2 of the UDPipe paper and Table 5 of ELMoLex's: F1 of events, negation and opinion holders.
downstream:
  UDPipe, run 0: [43.58, 58.83, 59.79]
  UDPipe, run 1 (supplied tokens): [45.54, 61.62, 61.00]
  UDPipe, run 2 (merged): [44.25, 59.95, 58.71]
  Stanford-Paris, run 6: [50.23, 66.16, 65.14]
  ELMoLex, 2018: [48.87, 57.83, 59.73]

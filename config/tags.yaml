# Table 8 of the ELMoLex paper: the parser on the neural tagger's tags, against UDPipe's.
base: conll18
experiment: tags
treebanks: [fr_spoken]
systems: [udpipe_tags, neural_tags]
seeds: [1, 2, 3]
download: [lexicons]

settings:
  udpipe_tags:
    preset: paper
    tags_from: udpipe
  neural_tags:
    preset: paper
    tags_from: tagger

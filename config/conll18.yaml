experiment: conll18
treebanks: [fr_spoken, hu_szeged, gl_treegal, kk_ktb]
systems: [udpipe, paper]

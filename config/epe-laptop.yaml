# The UDPipe study around the smaller en_lines, with fewer passes. It goes after the study's own file:
#   snakemake --cores 2 --configfile config/epe.yaml config/epe-laptop.yaml
experiment: epe-laptop
treebanks: [en_lines, en_merged]

udpipe:
  tokenizer: {epochs: 10}
  tagger: {iterations: 3}
  parser: {iterations: 5}

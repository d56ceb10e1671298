# Three parsers of the ablation, trained until they stop improving. It goes after the study's own file:
#   snakemake --cores 2 --configfile config/ablation.yaml config/ablation-long.yaml
experiment: ablation-long
treebanks: [fr_spoken]
systems: [vanilla, nlm_init, elmo]

settings:
  paper:
    parser:
      training: {max_epochs: 100, patience: 4, decay: 0.5, max_decays: 2}

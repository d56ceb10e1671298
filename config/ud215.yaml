# Twelve treebanks of UD 2.15, for which UDPipe 2 and Stanza have published scores.
#   snakemake record --cores 2 --configfile config/ud215.yaml --config ud_root=ud-treebanks-v2.15
experiment: ud215
treebanks: [cop_scriptorium, cy_ccg, en_ewt, gv_cadhan, hu_szeged, id_csui, mt_mudt, myv_jr,
  qtd_sagt, ta_ttb, vi_vtb, wo_wtb]
systems: [fast, best, large]
# ud_root replaces this.
ud_release: r2.15

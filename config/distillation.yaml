# How much of `best`'s lead a `fast` student takes over. The texts are those of other treebanks of
# UD 2.2, whose archive has them beside the CoNLL-U files; their annotation is not read.
experiment: distillation
treebanks: [en_lines, gl_treegal]
systems: [fast, student, best]
baseline: fast
# ud_root replaces this.
ud_release: r2.2

data:
  en_lines: {raw_text: en_ewt-ud-train.txt}
  gl_treegal: {raw_text: gl_ctg-ud-dev.txt}

settings:
  student: {preset: fast, teacher: best}

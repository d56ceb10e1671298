# `fast` against itself with the feature and the head in my_parts.py.
experiment: plugin
ud_root: sample
treebanks: [es_sample]
systems: [fast, mine]
baseline: fast
settings:
  mine:
    preset: fast
    plugins: [examples/plugin/my_parts.py]
    parser:
      features:
        length: {size: 16}
      heads:
        Side: {size: 32}

# `fast` against spaCy, which is trained from scratch on the same data. It needs an environment:
#   python3 -m venv spacy-env && spacy-env/bin/pip install -r examples/spacy/requirements.txt
experiment: against-spacy
ud_root: sample
treebanks: [es_sample, pt_sample, gl_sample]
systems: [fast, spacy]
seeds: [1, 2]
baseline: spacy

settings:
  spacy:
    external:
      train: >-
        spacy-env/bin/python examples/spacy/spacy_parser.py train {train} {dev} {model}
        --language {language} --seed {seed}
      parse: spacy-env/bin/python examples/spacy/spacy_parser.py parse {model} {text} {output}

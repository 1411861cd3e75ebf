name: argmine
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - hatchling
  - editables
  # Computing
  - numpy>=2
  - scipy
  - scikit-learn>=1.6
  - numba>=0.61
  - pytorch-cpu>=2.6
  - safetensors
  - transformers
  - peft
  - spacy>=3.8,<3.9
  - spacy-model-en_core_web_lg=3.8
  - networkx
  - joblib
  - distributed
  # Files and the command line
  - lxml
  - beautifulsoup4
  - python-docx
  - pooch
  - tqdm
  - typer
  - rich
  # Notebooks and figures
  - jupyterlab
  - papermill
  - matplotlib-base
  - pandas
  # Checks
  - pytest
  - pytest-xdist
  - hypothesis
  - ruff
  - mypy
  - pip:
      - import-linter

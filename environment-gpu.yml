# environment.yml with CUDA's torch and CuPy, for a machine with an NVIDIA GPU: make env ENVIRONMENT=environment-gpu.yml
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
  - pytorch-gpu>=2.11
  - cupy
  - safetensors
  - tokenizers
  - transformers>=5.17
  - huggingface_hub
  - spacy>=3.8,<3.9
  - spacy-model-en_core_web_lg=3.8
  - networkx
  - joblib>=1.4
  - distributed
  - psutil
  # Files
  - lxml>=6.1.3
  - markdown-it-py>=4
  - pooch
  - pydantic>=2.12
  - tqdm
  # Notebooks and figures
  - jupyterlab
  - ipython>=7.34
  - ipywidgets
  - papermill>=2.6
  - matplotlib-base>=3.9
  - pandas>=2.2
  # Checks, and the independent programs that they compare with
  - pytest
  - pytest-xdist
  - hypothesis
  - python-docx
  - pyarrow
  - ruff
  - mypy
  - pip:
      - anywidget>=0.11
      - chardet>=7.8
      - openpyxl>=3.1
      - pypdfium2>=5.16
      - pyspellchecker>=0.9
      - trafilatura>=2.4
      - turbohtml>=1.16
      - xlfmt==0.1.0
      - xlrd>=2
      - openai
      - pytest-timeout
      - import-linter>=2.18
      - myst-nb>=1.3  # with furo, for `make book`
      - furo
      - playwright
      - strkernels; sys_platform == "linux" and platform_machine == "x86_64"  # elsewhere it needs a compiler

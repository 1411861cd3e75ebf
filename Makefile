# The environment that was last built, or else the pinned versions, which are those of one platform.
DEFAULT := $(if $(filter Linux-x86_64,$(shell uname -s)-$(shell uname -m)),environment-pinned.yml,environment.yml)
ENVIRONMENT ?= $(or $(patsubst .conda/built-from-%,%,$(wildcard .conda/built-from-*)),$(DEFAULT))
BIN := $(CURDIR)/.conda/bin
BUILT := .conda/built-from-$(notdir $(ENVIRONMENT))
CONDA ?= $(or $(shell command -v micromamba || command -v mamba || command -v conda),$(MAMBA_EXE),$(CONDA_EXE))
CREATE = rm -rf .conda && CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$(CONDA)" env create --prefix "$(CURDIR)/.conda" --file

export PATH := $(BIN):$(PATH)
export PYTHONNOUSERSITE := 1
export JUPYTER_PREFER_ENV_PATH := 1

.PHONY: reproduce verify env pins test quick lint lab book

reproduce: env
	"$(BIN)/argmine" reproduce $(ARGS)

verify: env
	"$(BIN)/argmine" verify $(ARGS)

env: $(BUILT)

$(BUILT): $(ENVIRONMENT) pyproject.toml
	@test -n "$(CONDA)" || { \
	  echo "make needs micromamba, mamba or conda to build the environment, and found none."; \
	  echo "The smallest is micromamba: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"; \
	  exit 1; }
ifeq ($(ENVIRONMENT),environment-pinned.yml)
	$(CREATE) $(ENVIRONMENT) || { echo "The pinned versions cannot be had here, so environment.yml is built."; $(CREATE) environment.yml; }
else
	$(CREATE) $(ENVIRONMENT)
endif
	"$(BIN)/python" -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

pins:
	$(MAKE) verify ENVIRONMENT=environment.yml ARGS="--minutes 60"
	"$(BIN)/python" .ci/pin.py > environment-pinned.yml

test: env
	"$(BIN)/pytest" --numprocesses 2 --dist loadfile $(ARGS)

quick: env
	"$(BIN)/pytest" --numprocesses 2 --dist loadfile -m "not slow and not gpu" $(ARGS)

lint: env
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-cache

# From the root, so that the notebooks' links to the manual work.
lab: env
	"$(BIN)/jupyter" lab --LabApp.default_url=/lab/tree/notebooks --LabApp.app_settings_dir=.jupyterlab $(ARGS)

book: env
	rm -rf _site
	"$(BIN)/sphinx-build" --quiet --fail-on-warning --conf-dir book --doctree-dir _site/.build/doctrees . _site/.build/html
	mv _site/.build/html/* _site/
	rm -rf _site/.build

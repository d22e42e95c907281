# `make demo` creates .venv with what it needs. `make install` adds the extras, as `make test` does.
PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
TORCH_CPU := $(shell grep '^torch==' constraints.txt)+cpu
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

# The ROS wheels crash beside a sourced ROS 2, so there the environment sees the system's instead.
ifdef ROS_DISTRO
# PyTorch needs setuptools, whose newer releases colcon cannot build with.
PIP_INSTALL += 'setuptools<80'
VENV_OPTIONS := --system-site-packages
else
ROS_EXTRA := [ros]
endif
INSTALLED := .venv/installed-$(or $(ROS_DISTRO),standalone)

.PHONY: install torch demo test lint lock

install: .venv/extras

.venv/extras: $(INSTALLED)
	$(PIP_INSTALL) --editable '.[test]'
	touch $@

$(INSTALLED): setup.py constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV_OPTIONS) $(if $(filter-out $@,$(wildcard .venv/installed-*)),--clear) .venv
	touch .venv/COLCON_IGNORE
	@$(MAKE) --no-print-directory torch
	$(PIP_INSTALL) --editable '.$(ROS_EXTRA)'
	$(BIN)/python -c 'import hrl_abstraction.experiments.reach.through_camera, hrl_abstraction.envs.pictures, hrl_abstraction.mazes.star.adam'  # compiles the kernels
	touch $@

# On Linux, PyPI's PyTorch brings CUDA, which nothing here uses. Try pip's own sources, then its makers'.
torch:
	@test "$$(uname)" != Linux || $(BIN)/python -m pip show --quiet torch 2>/dev/null \
		|| $(PIP_INSTALL) --no-deps '$(TORCH_CPU)' 2>/dev/null \
		|| $(PIP_INSTALL) --no-deps --retries 1 --index-url '$(TORCH_INDEX)' '$(TORCH_CPU)' \
		|| echo "PyTorch's CPU build is not to be had. Its CUDA build comes next: about 3 GB to download, and 5 GB on disk. Ctrl-C stops."

demo: $(INSTALLED)
	@if $(BIN)/python -c 'import importlib.util as u; exit(not u.find_spec("rclpy"))'; then \
		exec $(BIN)/hrl launch reacher.launch.xml; \
	else \
		echo "There is no ROS 2 here, so the demo trains in one process, without the nodes."; \
		exec $(BIN)/hrl train reacher3_trap01; \
	fi

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -rs

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Record the installed versions, after a deliberate upgrade.
lock:
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

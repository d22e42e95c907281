# `make demo` and `make test` create .venv when they need it; `make install` does only that.
PYTHON ?= python3
BIN := .venv/bin

# The ROS wheels crash beside a sourced ROS 2, so there the environment sees the system's instead.
ifdef ROS_DISTRO
EXTRAS := test
VENV_OPTIONS := --system-site-packages
else
EXTRAS := test,ros
endif
INSTALLED := .venv/installed-$(or $(ROS_DISTRO),standalone)

.PHONY: install demo test lint lock

install: $(INSTALLED)

$(INSTALLED): setup.py constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV_OPTIONS) $(if $(filter-out $@,$(wildcard .venv/installed-*)),--clear) .venv
	touch .venv/COLCON_IGNORE
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[$(EXTRAS)]'
	$(BIN)/python -c 'import hrl_abstraction.control.policy'  # compiles every kernel
	touch $@

demo: install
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

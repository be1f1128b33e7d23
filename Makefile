PYTHON ?= python3
BIN := .venv/bin
RUNTIME := .venv/.runtime-installed
TOOLS := .venv/.tools-installed
# A virtual microphone and loudspeaker, Sphinx models, strace, and a browser where Debian has it as a plain package.
FOR_TESTS = pulseaudio pulseaudio-utils libasound2-plugins pocketsphinx-testdata strace \
	$(shell grep -qs '^ID=debian' /etc/os-release && echo chromium chromium-driver)

.PHONY: help demo test examples newest oldest wheels bench lint format lock setup system system-for-tests

help:  ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-8s %s\n", $$1, $$2 }' Makefile

demo: system $(RUNTIME)  ## Take a recording through the whole chain (RECORDING=talk.wav for your own)
	@$(BIN)/python -m s2st.demo $(if $(RECORDING),"$(RECORDING)")

test: setup  ## Run the tests
	$(BIN)/pytest

# `nice` gives priority to the tests when they run concurrently: some play audio in real time.
examples: setup  ## Run the manual's examples, from a wheel installed elsewhere
	nice $(BIN)/pytest -p no:cacheprovider tests/manual/examples.py

newest: system-for-tests  ## Install with no constraints on the newest Python that has wheels; try an MP3 and a video
	sh .ci/test-install newest

oldest: system-for-tests  ## The same with the lower bound of each dependency, on Python 3.11 (needs uv)
	sh .ci/test-install oldest

wheels:  ## List what would be compiled on each platform and Python version (needs uv)
	sh .ci/check-wheels

bench: setup  ## Time every feature, then those with a peer beside it (needs the corpora)
	for name in everything pages startup recognition whisper_peer forced_alignment scoring live; do \
		$(BIN)/python benchmarks/$$name.py || exit; done

lint: $(TOOLS)  ## Check style, types and the layering of the packages
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	nice $(BIN)/mypy
	$(BIN)/lint-imports

format: $(TOOLS)  ## Format the code and sort its imports
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

lock:  ## Bring requirements.lock into line with pyproject.toml (needs uv)
	uv pip compile --quiet --universal --no-header --no-annotate --all-extras \
		--python-version 3.11 pyproject.toml --output-file requirements.lock

setup: $(TOOLS) system-for-tests  ## Install the system's libraries and fill .venv

system-for-tests:
	@sh .ci/system-packages $(FOR_TESTS)

system:
	@sh .ci/system-packages

# An existing environment is added to, never replaced.
$(RUNTIME): requirements.lock
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("error: s2st needs Python 3.11 or later; try make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	@touch $@

# The demo does without these, since kenlm needs a C++ compiler.
$(TOOLS): $(RUNTIME)
	$(BIN)/pip install --quiet --no-deps --requirement requirements.lock
	@touch $@

UV := $(shell command -v uv || echo .uv/bin/uv)
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 3 --dist loadfile
PEERS := glmm glum highspy numba numpyro pynini

.PHONY: setup run test test-system lint lint-rust lint-python format generate clients docs bench load

# uv rebuilds the Rust core whenever its source has changed.
setup: $(UV)
	$(UV) sync --locked --inexact $(GROUPS_FLAG)
	$(BIN)/python -m compileall -q service

.uv/bin/uv:
	python3 -m venv .uv
	.uv/bin/pip install --quiet uv

run: setup
	$(BIN)/wugd serve

# With these flags Cargo reuses the engine that `setup` compiled.
test: setup
	cargo test --locked --release --workspace --tests
	$(PYTEST)

# Needs the programs that .ci/run installs, and what `clients` needs.
test-system: setup
	$(PYTEST) tests/system

test-system lint lint-rust lint-python format generate clients docs load: GROUPS_FLAG := --all-groups

lint: lint-rust lint-python

lint-rust: setup
	cargo fmt --check
	PYO3_PYTHON=$(CURDIR)/$(BIN)/python cargo clippy --locked --all-targets -- -D warnings

lint-python: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/stubtest wugd._core --allowlist tools/stubtest-allowlist.txt
	$(BIN)/lint-imports --no-logo
	$(BIN)/buf lint proto
	$(BIN)/buf breaking proto --against tests/released/proto.binpb.gz

format: setup
	cargo fmt
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

generate: setup
	$(BIN)/python -m tools.generate

# Needs Node, Go, Java and Maven.
clients: setup
	$(MAKE) --directory clients

# A searchable site, in dist/manual.
docs: setup
	$(BIN)/mkdocs build --strict --quiet

# The peers are installed for this run only.
bench: setup
	$(UV) run --no-sync $(PEERS:%=--with %) python -m benchmarks $(NAMES)

load: setup
	$(BIN)/python -m benchmarks.load

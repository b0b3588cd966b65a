# Each target installs the Debian packages that it needs, and the Python ones into .venv.
BIN := .venv/bin
JOBS := $(shell nproc)
CONFIGURE := cmake -S . -G Ninja --log-level=WARNING
C_FILES = $(shell find $(wildcard include src python tests examples fuzz bench) -name '*.[ch]')
FILE := examples/orders.xml

.PHONY: build demo test test-all test-c test-threads test-arm test-python test-released test-slow \
    test-install test-services test-spark bench fuzz lint format wheel clean
.NOTPARALLEL:

# Installs the libraries into build/prefix, and makes the package and command usable from .venv.
build:
	@scripts/setup build
	$(CONFIGURE) -B build/release -DROWMILL_PYTHON=ON -DPython_EXECUTABLE="$(CURDIR)/$(BIN)/python"
	cmake --build build/release --target rowmill rowmill_static rowmill_python
	cmake --install build/release --prefix build/prefix > /dev/null

demo: build
	$(BIN)/rowmill convert "$$FILE" build/demo.parquet
	$(BIN)/rowmill head "$$FILE"
demo: export FILE := $(FILE)

test: test-c test-threads test-python

# Runs everything that CI runs, and then the tests that take too long for it.
test-all:
	.ci/run
	$(MAKE) test-threads THREAD_TESTS=test_widening
	$(MAKE) lint ANALYZER_NODES=75000
	$(MAKE) test-slow test-arm test-install

test-c: build
	@scripts/setup test
	$(CONFIGURE) -B build/release -DROWMILL_TESTS=ON
	cmake --build build/release
	ctest --test-dir build/release -j $(JOBS) --output-on-failure
	$(CONFIGURE) -B build/sanitized -DROWMILL_TESTS=ON -DROWMILL_WERROR=ON \
	    -DROWMILL_SANITIZE=address,undefined -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="-Og -g1"
	cmake --build build/sanitized
	ctest --test-dir build/sanitized -j $(JOBS) --output-on-failure
	$(BIN)/python scripts/check_layers.py build/release

THREAD_TESTS := test_decoded_input test_lifetimes test_plug_in test_ranged_input test_write_scan
test-threads:
	@scripts/setup build test
	$(CONFIGURE) -B build/threads -DROWMILL_TESTS=ON -DROWMILL_SANITIZE=thread \
	    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="-Og -g1"
	cmake --build build/threads --target $(THREAD_TESTS)
	ctest --test-dir build/threads -j $(JOBS) --output-on-failure \
	    -R '^($(subst $() ,|,$(THREAD_TESTS)))$$'

# The cross compiler's C library has no iconv modules, so the tests of encodings are left out.
test-arm:
	@scripts/setup build arm
	scripts/unpack-arm-libraries build/arm-libraries
	$(CONFIGURE) -B build/arm -DROWMILL_TESTS=ON --toolchain cmake/arm64.cmake
	cmake --build build/arm
	ctest --test-dir build/arm -j $(JOBS) --output-on-failure -E test_charset

test-python: build
	@scripts/setup test
	$(BIN)/pytest -q -n $(JOBS) tests/python tests/scripts

# Programs written against release 0.1 must keep working. They are kept outside the repository.
# The link lets their script reuse the library that is already built.
RELEASED := ../shared/released-0.1
ifeq ($(wildcard $(RELEASED)),)
test-released:
	@echo "Skipped test-released: $(RELEASED) does not exist."
else
test-released: build
	@scripts/setup test
	@mkdir -p build/released && ln -sfn ../release build/released/build
	$(RELEASED)/build.sh . build/released
	$(BIN)/python $(RELEASED)/compat.py
endif

# Needs about 3 GB of memory.
test-slow: build
	@scripts/setup test
	$(BIN)/pytest -q -m slow

# Installs the wheel, and the last commit by its git URL, into clean environments.
test-install: wheel
	$(BIN)/pytest -q -n $(JOBS) tests/install

# Starts its servers on the loopback interface.
test-services: build
	@scripts/setup test services
	$(BIN)/pytest -q tests/services

test-spark: build
	@scripts/setup spark
	$(BIN)/pytest -q tests/spark

# docs/performance.md explains ONLY, SIZE, REPEATS and INPUTS.
bench: build
	@scripts/setup bench services $(if $(filter convert,$(ONLY)),$(filter spark,$(ONLY)),spark)
	$(CONFIGURE) -B build/release -DROWMILL_BENCH=ON
	cmake --build build/release --target bench
	$(BIN)/python -m bench $(ONLY) $(SIZE:%=--megabytes %) $(REPEATS:%=--repeats %) \
	    $(INPUTS:%=--inputs %)

# CONTRIBUTING.md explains the targets and their findings.
FUZZ_SECONDS := 600
FUZZ_TARGETS := $(notdir $(wildcard fuzz/seeds/*))
fuzz:
	@scripts/setup build test fuzz
	CC=clang $(CONFIGURE) -B build/fuzz -DROWMILL_TESTS=ON -DROWMILL_FUZZ=ON \
	    -DROWMILL_SANITIZE=address,undefined,fuzzer-no-link -DCMAKE_BUILD_TYPE=Debug \
	    -DCMAKE_C_FLAGS_DEBUG="-O1 -g1"
	cmake --build build/fuzz --target fuzzers
	@printf '%s\n' $(FUZZ_TARGETS) | xargs -P $(JOBS) -I {} scripts/fuzz {} $(FUZZ_SECONDS)

# The static analyzer's budget for each function. It decides how long the linters take.
ANALYZER_NODES := 10000
ANALYZER_FLAGS = -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)
lint:
	@scripts/setup build test lint
	$(CONFIGURE) -B build/lint -DROWMILL_TESTS=ON -DROWMILL_PYTHON=ON -DCMAKE_BUILD_TYPE=Debug \
	    -DROWMILL_BENCH=ON -DROWMILL_FUZZ=ON -DPython_EXECUTABLE="$(CURDIR)/$(BIN)/python"
	@clang-format --dry-run --Werror $(C_FILES)
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	@printf '%s\n' $(filter %.c,$(C_FILES)) | \
	    xargs -P $(JOBS) -n 4 clang-tidy -p build/lint --quiet --extra-arg=-I"$(CURDIR)/include" \
	    $(ANALYZER_FLAGS:%=--extra-arg=%)

format:
	@scripts/setup build lint
	@clang-format -i $(C_FILES)
	$(BIN)/ruff format

wheel:
	@scripts/setup build wheel
	scripts/build-wheel

clean:
	rm -rf build dist python/rowmill/*.so python/rowmill/include

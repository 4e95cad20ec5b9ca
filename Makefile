# Drives CMake. Each target first installs the packages that it lacks.
BUILD ?= build
JOBS ?= $(shell nproc)
PACKAGES = cmake/install-packages.sh
MAKEFLAGS += --no-print-directory
CTEST = ctest --output-on-failure --parallel $(JOBS) --no-tests=error --test-dir

# Peers, linters and the other languages come from conda-forge, into folders under ENVS.
ENVS ?= $(CURDIR)/build/envs
ONE_THREAD = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 R_DATATABLE_NUM_THREADS=1

.PHONY: all demo tests test validate bench lint reference format install clean

all:
	@$(PACKAGES) build
	cmake -S . -B $(BUILD)
	cmake --build $(BUILD) --parallel $(JOBS)

demo: all
	examples/demo.sh

tests:
	@$(PACKAGES) build test
	cmake -S . -B $(BUILD) -DCALIBVAL_BUILD_TESTS=ON $(CMAKE_FLAGS)
	cmake --build $(BUILD) --parallel $(JOBS)

test: tests
	$(CTEST) $(BUILD)

validate: tests
	@set -e; for program in $(BUILD)/bin/simulate_*; do echo "$$program"; $$program; done

# One benchmark alone: make bench BENCH=tests/bench/bootstrap.R
BENCH ?= $(filter-out tests/bench/common.%,$(sort $(wildcard tests/bench/*.R tests/bench/*.py))) $(BUILD)/bin/bench_calls
bench: tests
	@$(PACKAGES) --into $(ENVS) python r peers julia
	@echo "job | size | ours | peer | ratio | target"
	@set -e; export $(ONE_THREAD) PATH="$(ENVS)/tools/bin:$$PATH:$(ENVS)/julia/bin"; \
	for script in $(BENCH); do \
	  case $$script in \
	    */front_ends.py) $(MAKE) --silent bench-front-ends ;; \
	    *.R) Rscript $$script ;; \
	    *.py) python $$script ;; \
	    *) $$script ;; \
	  esac; \
	done

include cmake/languages.mk
include cmake/checks.mk

C_FILES = $(shell git ls-files '*.c' '*.h' '*.cpp')
lint: tests
	@$(PACKAGES) lint
	clang-format --dry-run --Werror $(C_FILES)
	git ls-files '*.c' '*.cpp' ':!src/r' | xargs -P $(JOBS) -n 8 clang-tidy --quiet -p $(BUILD)

reference: all
	python3 tests/docs/reference.py $(BUILD)/lib/libcalibval.so

format:
	clang-format -i $(C_FILES)

install: all
	cmake --install $(BUILD)

clean:
	rm -rf build

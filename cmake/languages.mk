# The Python, R and Julia packages. Each is installed as a user would, into a temporary folder, and
# is tested there against the command line.
.PHONY: test-python test-r test-julia lint-languages languages-cli bench-front-ends

# Every package compiles the library for itself; with ccache only the first one takes time.
WITH_CACHE = CMAKE_C_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR="$(CURDIR)" CCACHE_NOHASHDIR=1 \
  CMAKE_GENERATOR="Unix Makefiles" CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS)
WITH_TOOLS = PATH="$(abspath $(ENVS))/tools/bin:$$PATH:$(abspath $(ENVS))/julia/bin"
IN_SCRATCH = set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; cd "$$scratch"; \
  export $(WITH_CACHE) $(WITH_TOOLS) $(ONE_THREAD) CALIBVAL_CLI="$(abspath $(BUILD))/bin/calibval"

RUN_DOCS = "$(CURDIR)/tests/docs/run_code.py"

# These install into the folder $scratch, and are what the benchmark uses too.
INSTALL_PYTHON = python -m pip install --quiet --no-index --no-build-isolation --no-deps \
  --config-settings=build-dir=build-wheel --target "$$scratch/python" "$(CURDIR)"; \
  export PYTHONPATH="$$scratch/python"
INSTALL_R = mkdir "$$scratch/r"; export R_LIBS="$$scratch/r"; \
  R CMD INSTALL --preclean --clean "$(CURDIR)/src/r" >"$$scratch/r.log" 2>&1 || \
  { cat "$$scratch/r.log"; exit 1; }
# The package needs the standard library alone. An empty registry keeps Pkg from fetching one.
INSTALL_JULIA = export JULIA_DEPOT_PATH="$$scratch/depot:" JULIA_PKG_OFFLINE=true \
  JULIA_PROJECT="$$scratch/julia" CALIBVAL_LIBRARY="$$scratch/libcalibval.so.1"; \
  cp "$(abspath $(BUILD))/lib/libcalibval.so.1" "$$scratch"; \
  cp -R "$(CURDIR)/src/julia" "$$scratch/Calibval"; \
  mkdir -p "$$scratch/depot/registries/Empty"; \
  printf 'name = "Empty"\nuuid = "00000000-0000-4000-8000-000000000000"\n[packages]\n' \
    >"$$scratch/depot/registries/Empty/Registry.toml"; \
  julia -e 'using Pkg; Pkg.develop(path = ARGS[1])' "$$scratch/Calibval"

languages-cli:
	@$(PACKAGES) build languages
	$(WITH_CACHE) cmake -S . -B $(BUILD)
	$(WITH_CACHE) cmake --build $(BUILD) --target calibval calibval_cli

test-python: languages-cli
	@$(PACKAGES) --into $(ENVS) python
	@$(IN_SCRATCH); $(INSTALL_PYTHON); \
	python -m pytest --quiet -p no:cacheprovider "$(CURDIR)/tests/python"; \
	python $(RUN_DOCS) python

# R CMD check installs the source tarball and runs the tests. A warning fails.
test-r: languages-cli
	@$(PACKAGES) --into $(ENVS) r
	@$(IN_SCRATCH); R CMD build "$(CURDIR)/src/r"; \
	R_PROFILE_USER="$(CURDIR)/tests/r/offline.R" R CMD check --no-manual calibval_*.tar.gz; \
	if grep -q '^Status:.*WARNING' calibval.Rcheck/00check.log; then exit 1; fi; \
	$(INSTALL_R); cd "$(CURDIR)/src/r/tests"; Rscript command-line.R; \
	python3 $(RUN_DOCS) r

test-julia: languages-cli
	@$(PACKAGES) --into $(ENVS) julia
	@$(IN_SCRATCH); $(INSTALL_JULIA); julia -e 'using Pkg; Pkg.test("Calibval")'; \
	python3 $(RUN_DOCS) julia

# A step of make bench, which has built the library and installed the three languages.
bench-front-ends:
	@$(PACKAGES) languages
	@$(IN_SCRATCH); $(INSTALL_PYTHON); $(INSTALL_R); $(INSTALL_JULIA); \
	cd "$(CURDIR)"; python tests/bench/front_ends.py

lint-languages:
	@$(PACKAGES) --into $(ENVS) python r
	$(WITH_TOOLS) ruff check
	$(WITH_TOOLS) ruff format --check
	$(WITH_TOOLS) mypy
	git ls-files '*.R' | $(WITH_TOOLS) xargs Rscript tests/r/lint.R

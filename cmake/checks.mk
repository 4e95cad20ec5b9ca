# The checks that need a build of their own, each in a folder under build/.
.PHONY: sanitize coverage fuzz test-release test-system-blas test-arm abi-baseline

# $(call configure,FOLDER,FLAGS), and the same to build it and to run its tests.
configure = cmake -S . -B $(BUILD)/$(1) --log-level=WARNING -DCALIBVAL_BUILD_TESTS=ON $(CMAKE_FLAGS) $(2)
compile = $(configure) && cmake --build $(BUILD)/$(1) --parallel $(JOBS)
check = $(compile) && $(CTEST) $(BUILD)/$(1) --exclude-regex 'browser|simulation'

# Make one alone as sanitize-COMPILER-KIND.
sanitize: sanitize-gcc-address sanitize-clang-address sanitize-gcc-thread sanitize-clang-thread
SANITIZE_address = -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
SANITIZE_thread = -fsanitize=thread
sanitize-%:
	@$(PACKAGES) build test sanitize
	$(call check,$*,-DCMAKE_C_COMPILER=$(firstword $(subst -, ,$*)) -DCMAKE_CXX_COMPILER=NOTFOUND \
	  -DCMAKE_C_FLAGS_RELEASE='-O1 -g1' -DCMAKE_C_FLAGS='$(SANITIZE_$(lastword $(subst -, ,$*)))')

coverage:
	@$(PACKAGES) build test coverage
	find $(BUILD) -name '*.gcda' -delete 2>/dev/null || true
	$(call check,coverage,-DCMAKE_C_FLAGS_RELEASE=-O1 -DCMAKE_CXX_COMPILER=NOTFOUND \
	  -DCMAKE_C_FLAGS='--coverage -fprofile-update=atomic')
	gcovr -j $(JOBS) --filter lib/ --exclude-directories '.*avx.*' --fail-under-line 95 \
	  --print-summary --output $(BUILD)/coverage/lines.txt $(BUILD)/coverage/lib

FUZZ ?= model monitor result terms options table arrow
FUZZ_SECONDS ?= 600
fuzz:
	@$(PACKAGES) build test sanitize
	$(call compile,fuzz,-DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS_RELEASE='-O1 -g1' \
	  -DCMAKE_CXX_COMPILER=NOTFOUND -DCMAKE_C_FLAGS='$(SANITIZE_address) -fsanitize=fuzzer-no-link')
	echo $(FUZZ) | xargs -n 1 -P $(JOBS) tests/fuzz/run.sh $(BUILD)/fuzz $(FUZZ_SECONDS)

test-system-blas:
	@$(PACKAGES) build test
	$(call check,system-blas,-DCALIBVAL_SYSTEM_BLAS=ON)

test-arm:
	@$(PACKAGES) build test arm
	cmake/fetch-arm-packages.sh $(BUILD)/arm-root
	$(call check,arm,--toolchain $(CURDIR)/cmake/aarch64.cmake -DCALIBVAL_BUILD_CLI=OFF \
	  -DCMAKE_FIND_ROOT_PATH=$(abspath $(BUILD))/arm-root)

# The ABI is read from debugging information, and opaque structs are left out of it.
ABI = $(BUILD)/release/lib/libcalibval.so
OPAQUE = --suppressions tests/release/opaque.abignore
ABIDW = abidw $(OPAQUE) --drop-undefined-syms --no-show-locs \
  --no-corpus-path --no-comp-dir-path --no-elf-needed --short-locs --type-id-style hash \
  --exported-interfaces-only
RELEASE = $(call compile,release,-DCALIBVAL_BUILD_TESTS=OFF -DCMAKE_C_FLAGS=-g)
test-release:
	@$(PACKAGES) build test release
	$(RELEASE)
	$(ABIDW) --out-file $(BUILD)/release/now.abi $(ABI)
	abidiff $(OPAQUE) --no-added-syms tests/release/libcalibval.so.1.abi $(BUILD)/release/now.abi
	tests/release/install.sh $(BUILD)/release

abi-baseline:
	$(RELEASE)
	$(ABIDW) --out-file tests/release/libcalibval.so.1.abi $(ABI)

# Running, testing and linting. run, test, lint and sanitize install the packages that they lack,
# and then call make again, since the build looks for its libraries as it starts.
JOBS ?= $(shell nproc)
# Debian's own, which sees Debian's pytest.
PYTHON ?= /usr/bin/python3
PYTEST = RUNJUDGE=$(abspath $(PROGRAM)) $(PYTHON) -B -m pytest -q -n $(JOBS) --dist loadfile \
	--durations 5
API_TESTS ?= tests/cli tests/api
api_files = $(patsubst %,tests/api/test_%.py,$1)
# PostgreSQL runs the API tests that concern storage, and TSan those that concern threads.
POSTGRES_TESTS ?= $(filter-out $(call api_files,admin_command bodies clip_routes doom fairness \
	game_files game_folders http overload proxies site workers),$(wildcard tests/api/test_*.py))
THREAD_TESTS ?= $(call api_files,clip_routes crashes fairness gamejolt http overload pending \
	rank_model resends workers)
# The model test takes its thousands of steps once; where each costs several times more, fewer.
SHORT_MODEL = RUNJUDGE_MODEL_STEPS=$(or $(RUNJUDGE_MODEL_STEPS),400)
# A suite spends much of its time waiting, so two run at once.
SIDE_BY_SIDE = -j2 --output-sync=target
MAKEFLAGS += --no-print-directory

.PHONY: run test test-engines test-api test-postgres test-cluster test-cheats test-sdk
run:
	@scripts/packages run
	@$(MAKE) -j$(JOBS) all
	@exec $(PROGRAM) serve --demo $(ARGS)

test:
	@scripts/packages test
	@$(MAKE) -j$(JOBS) all unit-programs golden $(NODE_MODULES)
	@$(MAKE) $(SIDE_BY_SIDE) unit test-api test-browser test-postgres test-web test-cluster \
		test-cheats test-package

# Each SDK in its engine, and whole games on Godot 4, Phaser, three.js and Emscripten.
test-engines:
	@scripts/packages test
	@$(MAKE) -j$(JOBS) all $(NODE_MODULES)
	@$(MAKE) $(SIDE_BY_SIDE) test-sdk test-godot test-web-engines

test-api: $(PROGRAM)
	$(PYTEST) $(API_TESTS)

test-postgres: $(PROGRAM)
	RUNJUDGE_TEST_DATABASE=postgres $(SHORT_MODEL) $(PYTEST) $(POSTGRES_TESTS)

test-cluster: $(BUILD)/unit/test_store $(NODE_MODULES)
test-cluster test-cheats: test-%: $(PROGRAM)
	$(PYTEST) tests/$*

test-sdk: $(PROGRAM)
	$(PYTEST) tests/sdk/test_sdk_*.py

# ---- Sanitizers: a report fails the test that caused it ----

SANITIZED = -O1 -g -fno-omit-frame-pointer -fno-sanitize-recover=all
ASAN = BUILD=$(BUILD)/asan CFLAGS='$(SANITIZED) -fsanitize=address,undefined'
TSAN = BUILD=$(BUILD)/tsan CFLAGS='$(SANITIZED) -fsanitize=thread'
# Older sanitizers cannot place their shadow memory under newer kernels' randomised addresses.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)

.PHONY: sanitize sanitize-address sanitize-thread sanitized-programs unit-programs
sanitize:
	@scripts/packages test
	@$(MAKE) -j1 sanitized-programs
	@$(MAKE) $(SIDE_BY_SIDE) sanitize-address sanitize-thread

unit-programs: $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/test_*.c))

sanitized-programs:
	@$(MAKE) -j$(JOBS) $(ASAN) all unit-programs
	@$(MAKE) -j$(JOBS) $(TSAN) all

sanitize-address: sanitized-programs
	@$(SHORT_MODEL) $(FIXED_ADDRESSES) $(MAKE) -j1 $(ASAN) unit test-api

sanitize-thread: sanitized-programs
	@$(SHORT_MODEL) $(FIXED_ADDRESSES) $(MAKE) -j1 $(TSAN) test-api API_TESTS='$(THREAD_TESTS)'

# ---- Lint ----

C_FILES = $(sort $(shell find common server sdk tests -type f -name '*.[ch]'))
SCRIPTS = $(shell grep -rlE '^.!/bin/(ba)?sh' .ci packaging scripts sdk tests)
PYTHON_SOURCES = $(shell find common examples packaging scripts sdk server -type f -name '*.py')
# The analyser follows this many steps in a function: a tenth of its default, which takes minutes.
TIDY_FLAGS = -std=c17 $(INCLUDES) $(WARNINGS) -Werror -DENCODING='"rle"' \
	-Xclang -analyzer-config -Xclang max-nodes=20000

.PHONY: lint lint-format lint-c lint-python lint-shell format
lint:
	@scripts/packages lint
	@$(MAKE) -j$(JOBS) WERROR=1 lint-format lint-python lint-shell lint-js lint-sdk lint-c

format:
	@clang-format -i $(C_FILES)

lint-format:
	@echo clang-format
	@clang-format --dry-run -Werror $(C_FILES)

# tidy/FILE checks one file. The C in tests/web needs Emscripten's headers.
lint-c: $(addprefix tidy/,$(filter-out tests/web/%,$(filter %.c,$(C_FILES))))
tidy/tests/%: TIDY_FLAGS += -Wno-conversion
tidy/%: always
	@echo "clang-tidy $*"
	@report=$$(clang-tidy --quiet $* -- $(TIDY_FLAGS) 2>&1) || { echo "$$report"; exit 1; }

lint-python:
	$(PYTHON) -m flake8
	$(if $(PYTHON_SOURCES),$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy $(PYTHON_SOURCES))

lint-shell:
	shellcheck $(SCRIPTS)

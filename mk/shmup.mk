# The built-in game's manifest, and the files that any build of its core needs.
EMBEDDED += shmup/game.json=common/shmup/game.json
SHMUP_CORE := $(filter-out %/bot.c %/pilot.c %/shmup.c,$(sort $(wildcard common/shmup/*.c)))
SHMUP_HEADERS := common/core.h $(wildcard common/shmup/*.h)

# `make golden`: the replays in tests/golden give the same hashes on every compiler and processor.
GOLDEN := $(BUILD)/golden
GOLDEN_NATIVE := $(addprefix $(GOLDEN)/,gcc-O0 gcc-O2 clang-O0 clang-O2)
GOLDEN_SOURCES := tests/golden/play.c $(SHMUP_CORE)
GOLDEN_CHECK := python3 -B tests/golden/check.py

$(GOLDEN_NATIVE): $(GOLDEN)/%: $(GOLDEN_SOURCES) $(SHMUP_HEADERS)
	@mkdir -p $(@D)
	@echo "CC $@"
	@$(subst -, -,$*) -std=c17 -I. -o $@ $(GOLDEN_SOURCES)

$(GOLDEN)/aarch64: $(GOLDEN_SOURCES) $(SHMUP_HEADERS)
	@mkdir -p $(@D)
	@echo "CC $@"
	@clang --target=aarch64-linux-gnu -fuse-ld=lld -static -O2 -std=c17 -I. -o $@ $(GOLDEN_SOURCES)

.PHONY: golden
golden: $(GOLDEN_NATIVE) $(GOLDEN)/aarch64 $(BUILD)/shmup/core.wasm
	@grep -qw avx2 /proc/cpuinfo || echo "This processor has no AVX2, so that path is not checked."
	@for program in $(GOLDEN_NATIVE); do \
		$(GOLDEN_CHECK) $$program && $(GOLDEN_CHECK) $$program scalar || exit 1; done
	@$(GOLDEN_CHECK) node tests/golden/play.mjs $(BUILD)/shmup/core.wasm
	@$(GOLDEN_CHECK) qemu-aarch64 $(GOLDEN)/aarch64

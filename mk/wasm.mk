# The built-in game for the browser. Without clang and wasm-ld the rest of the server still builds.
CLANG ?= clang
WASM := $(BUILD)/shmup/core.wasm
WASM_EXPORTS := abi state_size init step score hash stat scene sprite color objects object_type \
	mark cause

$(WASM): $(SHMUP_CORE) $(SHMUP_HEADERS)
	@mkdir -p $(@D)
	@echo "WASM $@"
	@$(CLANG) --target=wasm32 -std=c17 -O2 -ffreestanding -nostdlib -mbulk-memory -I. $(WARNINGS) \
		-Wl,--no-entry,--strip-all $(WASM_EXPORTS:%=-Wl,--export=rj_core_%) -o $@ $(SHMUP_CORE)

.PHONY: wasm
wasm: $(WASM)

ifneq ($(and $(shell command -v $(CLANG)),$(shell command -v wasm-ld)),)
EMBEDDED += shmup/core.wasm=$(WASM)
else
# Said by the build itself, since `make run` installs them before it gets there.
.PHONY: no-wasm
$(BUILD)/embedded.s: no-wasm
no-wasm:
	@echo 'clang or wasm-ld is missing, so the pages will not be able to play or show shmup' >&2
endif

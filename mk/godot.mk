# Godot 4: the add-on, which `game new` and `game init` write, and the engine for the tests.
ADD_ON_FILES := $(sort $(shell find sdk/godot/addons -type f ! -name '*.uid'))
EMBEDDED += $(foreach file,$(ADD_ON_FILES),$(file:sdk/%=starters/%)=$(file))
EMBEDDED += server/cores/godot/import.gd

# GODOT names your own. No stable Debian has it, so it is otherwise fetched, once.
FETCHED_GODOT := $(abspath build/godot/godot)
GODOT ?= $(FETCHED_GODOT)
export GODOT

$(FETCHED_GODOT):
	scripts/fetch-godot --template $(@D)

test-sdk bench: $(filter $(FETCHED_GODOT),$(GODOT))

.PHONY: test-godot
test-godot: $(PROGRAM) $(filter $(FETCHED_GODOT),$(GODOT))
	$(PYTEST) tests/sdk/test_godot_*.py

# Is a run that was recorded here the same on arm64? It takes some minutes under qemu.
.PHONY: test-godot-arm64
test-godot-arm64: $(PROGRAM) $(filter $(FETCHED_GODOT),$(GODOT)) build/godot-arm64/godot
	RUNJUDGE=$(abspath $(PROGRAM)) $(PYTHON) -B tests/sdk/godot_machines.py \
		$(GODOT) build/godot-arm64/godot

build/godot-arm64/godot:
	scripts/fetch-godot $(@D) arm64

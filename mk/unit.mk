# Unit tests: each tests/unit/test_*.c is one cmocka program.
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/test_*.c))

$(BUILD)/unit/%: tests/unit/%.c $(ARCHIVE)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -Wno-conversion $(LDFLAGS) -o $@ $< $(ARCHIVE) $(LIBS) -lcmocka

.PHONY: unit
unit: $(UNIT_TESTS)
	@for test in $^; do $$test || exit 1; done

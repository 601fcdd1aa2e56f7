# Builds build/runjudge. Each file in mk/ adds the targets of one topic.
VERSION := 2.0.0
BUILD ?= build
PROGRAM := $(BUILD)/runjudge

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes $(if $(WERROR),-Werror)
LINKED := libmicrohttpd sqlite3 jansson zlib libsodium libmd icu-i18n icu-uc libseccomp inih libpng
LINKED += libpq libbrotlidec libcurl libzip libxxhash gnutls
INCLUDES = -I. -D_GNU_SOURCE -DRJ_VERSION='"$(VERSION)"' \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LINKED)))
COMPILE = $(CC) -std=c17 -pthread $(INCLUDES) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP
# With -z now no call writes to the program's own data, which a library's host makes read-only.
LIBS = $(shell pkg-config --libs $(LINKED)) -pthread -ldl -lm -Wl,-z,now

SOURCES := $(sort $(shell find common server -name '*.c' ! -name main.c ! -name '*.wasm.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o) $(BUILD)/obj/embedded.o
ARCHIVE := $(BUILD)/librunjudge.a

# Files inside the binary, as PATH or NAME=PATH. See server/base/embedded.h.
EMBEDDED := $(sort $(shell find schema static -type f 2>/dev/null))

.PHONY: all clean always
.DELETE_ON_ERROR:
all: $(PROGRAM)

include $(sort $(wildcard mk/*.mk))

$(PROGRAM): $(BUILD)/obj/server/main.o $(ARCHIVE)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(ARCHIVE): $(OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -c -o $@ $<

# Rewritten only when the list changes, so that a removed file leaves the binary too.
$(BUILD)/embedded.s: always
	@mkdir -p $(@D)
	@scripts/embed $(EMBEDDED) >$@.new
	@cmp -s $@.new $@ && rm $@.new || mv $@.new $@

$(BUILD)/obj/embedded.o: $(BUILD)/embedded.s \
		$(foreach file,$(EMBEDDED),$(lastword $(subst =, ,$(file))))
	@mkdir -p $(@D)
	@$(CC) -c -o $@ $<

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) \( -name fresh -o -name root \) -prune -o -name '*.d' -type f -print 2>/dev/null)

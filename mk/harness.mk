# The script that makes a browser game deterministic. See docs/harness.md.
HARNESS := $(BUILD)/harness.js
EMBEDDED += static/harness.js=$(HARNESS)

$(HARNESS): scripts/bundle-harness scripts/join-modules $(shell find static/harness -name '*.js')
	@mkdir -p $(@D)
	@echo "BUNDLE $@"
	@scripts/bundle-harness >$@

# The page of the server's own browser. Every run loads it, so its scripts come with it.
VERIFIER := $(BUILD)/verifier.html
EMBEDDED += static/verifier/page.html=$(VERIFIER)

$(VERIFIER): scripts/join-modules $(wildcard static/verifier/* static/harness/*.js)
	@mkdir -p $(@D)
	@echo "BUNDLE $@"
	@(cat static/verifier/head.html && echo '<script type="module">' && \
		scripts/join-modules static/verifier/main.js && echo '</script>') >$@

.PHONY: vendor-harness
vendor-harness: $(NODE_MODULES)
	scripts/vendor-harness

# `game check` over a folder of other people's games. OPTIONS=--help lists what can be set.
.PHONY: corpus
corpus: $(PROGRAM)
	@test -n "$(CORPUS)" || { echo 'Name a folder of games: make corpus CORPUS=DIR'; exit 2; }
	@python3 -B tests/corpus --program $(PROGRAM) --results $(BUILD)/corpus $(OPTIONS) "$(CORPUS)"

# Web games: their tests. The games of tests/web/games that need an engine are
# put together with it here.
WEB_GAMES := $(BUILD)/web-games
ENGINE_GAMES := $(patsubst %,$(WEB_GAMES)/%/game.json,phaser three emscripten)
ENGINE_phaser = cp node_modules/phaser/dist/phaser.min.js $(@D)
ENGINE_three = cp node_modules/three/build/three.module.js node_modules/three/build/three.core.js $(@D)
ENGINE_emscripten = cd $(@D) && emcc -O1 game.c --preload-file level.txt -o game.js && rm game.c level.txt

$(ENGINE_GAMES): $(WEB_GAMES)/%/game.json: $(wildcard tests/web/games/*/*) $(NODE_MODULES)
	@echo "GAME $*"
	@rm -rf $(@D) && mkdir -p $(@D) && cp tests/web/games/$*/* $(@D) && rm $@
	@$(ENGINE_$*)
	@cp tests/web/games/$*/game.json $@

.PHONY: web-games test-web test-web-engines
web-games: $(ENGINE_GAMES)

test-web: $(PROGRAM)
	$(PYTEST) tests/web

test-web-engines: $(PROGRAM) web-games
	RUNJUDGE=$(abspath $(PROGRAM)) WEB_GAMES=$(abspath $(WEB_GAMES)) \
		node --test --test-reporter=spec tests/web/engines.test.js

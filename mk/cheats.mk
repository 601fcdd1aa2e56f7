# The cheat suite at the full size, whose counts are in docs/cheating.md.
.PHONY: cheats
cheats: $(PROGRAM)
	CHEATS=full RUNJUDGE=$(PROGRAM) /usr/bin/python3 -m pytest -q tests/cheats

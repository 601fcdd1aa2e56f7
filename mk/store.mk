# Long tests of the store, which `make test` leaves out. With RUNJUDGE_TEST_DATABASE=postgres, the
# first two run on PostgreSQL.
CRASHES ?= 300
SOAK_SECONDS ?= 1200
LONG_TEST = RUNJUDGE=$(PROGRAM) /usr/bin/python3 -m pytest -q -s

.PHONY: crashes soak release-fixtures
crashes: $(PROGRAM)
	CRASHES=$(CRASHES) $(LONG_TEST) tests/api/test_crashes.py tests/api/test_faults.py

soak: $(PROGRAM)
	SOAK_SECONDS=$(SOAK_SECONDS) $(LONG_TEST) tests/soak/soak.py

# Run once for each release. What it writes is never changed afterwards.
release-fixtures: $(PROGRAM)
	RUNJUDGE=$(PROGRAM) PYTHONPATH=tests:tests/sdk /usr/bin/python3 -B \
		tests/releases/record.py $(VERSION)

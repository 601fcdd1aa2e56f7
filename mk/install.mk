# `make install` and `make deb`.
PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(PREFIX)
DEB = $(BUILD)/runjudge_$(VERSION)_$(shell dpkg --print-architecture).deb

.PHONY: install uninstall deb test-package
install: $(PROGRAM)
	install -D -m 755 $(PROGRAM) '$(ROOT)/bin/runjudge'
	install -D -m 644 common/core.h '$(ROOT)/include/runjudge/core.h'
	install -D -m 644 packaging/runjudge.1 '$(ROOT)/share/man/man1/runjudge.1'
	install -D -m 644 -t '$(ROOT)/share/doc/runjudge' docs/*.md packaging/nginx.conf
	install -D -m 755 scripts/fetch-godot '$(ROOT)/share/runjudge/fetch-godot'
	install -D -m 644 packaging/runjudge.sysusers '$(ROOT)/lib/sysusers.d/runjudge.conf'
	sed 's|/usr/bin/runjudge|$(PREFIX)/bin/runjudge|' packaging/runjudge.service \
		>$(BUILD)/runjudge.service
	install -D -m 644 $(BUILD)/runjudge.service '$(ROOT)/lib/systemd/system/runjudge.service'
	@rm $(BUILD)/runjudge.service

uninstall:
	cd '$(ROOT)' && rm -rf bin/runjudge include/runjudge share/man/man1/runjudge.1 \
		share/doc/runjudge share/runjudge lib/sysusers.d/runjudge.conf \
		lib/systemd/system/runjudge.service

deb: $(PROGRAM)
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s install DESTDIR=$(BUILD)/deb/root PREFIX=/usr
	@packaging/make-deb $(BUILD)/deb $(VERSION) $(DEB)

test-package: deb
	RUNJUDGE_DEB=$(DEB) $(PYTEST) tests/package

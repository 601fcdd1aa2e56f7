# Until every command exists: a weak reference pulls nothing out of the archive.
$(PROGRAM): LIBS += $(shell grep -rhoP '^const rj_command \Krj_command_\w+' server/cli | sed 's/^/-Wl,-u,/')

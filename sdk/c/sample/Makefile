CFLAGS ?= -O2 -Wall -Wextra

all: core.so lander

# What the server loads.
core.so: lander.c lander.h core.h
	$(CC) $(CFLAGS) -shared -fPIC -o $@ lander.c

# What people play.
lander: main.c lander.c lander.h core.h runjudge.h
	$(CC) $(CFLAGS) -o $@ main.c lander.c -lcurl

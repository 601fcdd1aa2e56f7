# The built-in game's manifest, and the files that any build of its core needs.
EMBEDDED += shmup/game.json=common/shmup/game.json
SHMUP_CORE := $(filter-out %/bot.c %/pilot.c %/shmup.c,$(sort $(wildcard common/shmup/*.c)))
SHMUP_HEADERS := common/core.h $(wildcard common/shmup/*.h)

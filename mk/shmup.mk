# The built-in game's manifest.
EMBEDDED += shmup/game.json=common/shmup/game.json

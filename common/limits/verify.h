/* ---- verify ---- */
#define RJ_MAX_GAMES 1024 /* versions loaded at once */

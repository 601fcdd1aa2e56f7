/* ---- boards ---- */
#define RJ_MAX_BOARD_VERSIONS 32 /* that one board takes at once */
#define RJ_MAX_NAME_BYTES 256 /* in a player's name: 64 characters of any script */
#define RJ_MAX_SKELETON_BYTES 512 /* in the form by which names are compared */

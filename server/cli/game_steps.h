#ifndef RJ_GAME_STEPS_H
#define RJ_GAME_STEPS_H

/* Prints a command to type next. The program and the folder are quoted where a shell needs that. */
void rj_print_step(const char *program, const char *arguments, const char *folder);

/* The same for this program, named as the user named it, since it may not be on the PATH. */
void rj_print_own_step(const char *arguments, const char *folder);

#endif

/* The environment for a user's program that a rank starts. */
#ifndef SK_SYSTEM_ENVIRONMENT_H
#define SK_SYSTEM_ENVIRONMENT_H

/* This process's variables, less those that a launcher or Skerry has set for the rank itself. With
 * them, a program that uses MPI would take itself for that rank. `added` are NAME=VALUE, then NULL,
 * and replace any of their names. The caller frees the list, but not its texts. NULL if memory ran
 * out. */
char **sk_users_environment(const char *const *added);

#endif

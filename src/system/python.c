#include "system/python.h"

#include "system/process.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_PRINTED = 1 << 16 };

/* Its arguments are the module, the package's folder or nothing, and then the module's own. */
static const char launch[] =
    "import importlib.util, runpy, sys\n"
    "module, home = sys.argv.pop(1), sys.argv.pop(1)\n"
    "sys.path[:] = filter(None, [home, *sys.path])\n"
    "if not importlib.util.find_spec('skerry'):\n"
    "    sys.exit(sys.executable + ' lacks the package skerry; install it with pip, or set '\n"
    "             'SKERRY_PYTHON to a Python that has it')\n"
    "runpy.run_module(module, run_name='__main__')\n";

typedef struct {
    char folder[PATH_MAX];
    uid_t owner;
} own_program;

static own_program find_own_program(void) {
    own_program self = {.owner = (uid_t)-1};
    struct stat about;
    if (realpath("/proc/self/exe", self.folder) && stat(self.folder, &about) == 0) {
        self.owner = about.st_uid;
        *strrchr(self.folder, '/') = '\0';
    }
    return self;
}

/* The first of some places, seen from the program, that was installed with it; or NULL. Anyone
 * might have made such a folder beside a program in /tmp, so it must have the same owner. */
static const char *find_beside(const own_program *program, const char *const *places,
                               sk_arena *arena) {
    for (; *places; places++) {
        const char *path = sk_arena_format(arena, "%s/%s", program->folder, *places);
        struct stat about;
        if (path && lstat(path, &about) == 0 && about.st_uid == program->owner)
            return path;
    }
    return NULL;
}

static const char *find_python(const own_program *program, sk_arena *arena) {
    const char *given = getenv("SKERRY_PYTHON");
    char here[PATH_MAX];
    /* Links are not followed, since an environment's Python is one. */
    if (given && *given != '/' && strchr(given, '/') && getcwd(here, sizeof here))
        return sk_arena_format(arena, "%s/%s", here, given);
    if (given && *given)
        return given;
    const char *const places[] = {strstr(program->folder, "-packages/skerry/bin")
                                      ? "../../../../../bin/python3"
                                      : "../.venv/bin/python3",
                                  NULL};
    const char *own = find_beside(program, places, arena);
    return own ? own : "python3";
}

/* After `make install`, or in a checkout. With pip, the Python has the package already. */
static const char *find_package(const own_program *program, sk_arena *arena) {
    static const char *const places[] = {"../share/skerry/tools/python", "../tools/python",
                                         "../../tools/python", NULL};
    const char *found = find_beside(program, places, arena);
    return found ? found : "";
}

static sk_status listen_to(sk_process *process, sk_text *answer, sk_text *errors, sk_error *err) {
    while (process->output >= 0 || process->errors >= 0) {
        struct pollfd pipes[] = {{process->output, POLLIN, 0}, {process->errors, POLLIN, 0}};
        if (poll(pipes, SK_LENGTH(pipes), -1) < 0)
            return SK_FAIL(err, SK_BAD_INPUT, "%s",
                           errno == EINTR ? "interrupted" : strerror(errno));
        sk_process_read(&process->output, answer, MOST_PRINTED);
        if (errors->length >= MOST_PRINTED)
            errors->length = 0;
        sk_process_read(&process->errors, errors, MOST_PRINTED);
        if (answer->length >= MOST_PRINTED || answer->failed || errors->failed)
            return SK_FAIL(err, SK_BAD_INPUT, "Python printed too much; check SKERRY_PYTHON");
    }
    return SK_OK;
}

static sk_status explain(const char *python, sk_exit exit, sk_text *errors, sk_error *err) {
    while (errors->length && errors->data[errors->length - 1] == '\n')
        errors->data[--errors->length] = '\0';
    const char *all = sk_text_get(errors), *last = strrchr(all, '\n');
    if (exit.signal)
        return SK_FAIL(err, SK_BAD_INPUT, "%s was ended by a signal: %s", python,
                       strsignal(exit.signal));
    if (!*all)
        return SK_FAIL(err, SK_BAD_INPUT, "%s ended with status %d", python, exit.status);
    return SK_FAIL(err, SK_BAD_INPUT, "%s", last ? last + 1 : all);
}

static sk_status run(const char *const *command, sk_text *answer, sk_error *err) {
    static const char *const variables[] = {"PYTHONUTF8=1", "PYTHONIOENCODING=utf-8", NULL};
    SK_SCOPED(sk_text) errors = {0};
    sk_process process = {0};
    sk_exit exit = {0};
    const sk_program program = {command, "/", .variables = variables};
    if (sk_program_check(&program, err) != SK_OK)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "that needs Python, and there is no %s; install Python and the package "
                       "skerry, or set SKERRY_PYTHON to a Python that has it",
                       *command);
    SK_TRY(sk_process_start(&process, &program, err));
    sk_process_hang_up(&process);
    const sk_status status = listen_to(&process, answer, &errors, err);
    while (status == SK_OK && !sk_process_has_ended(&process, &exit))
        poll(NULL, 0, 1);
    sk_process_kill(&process, 0);
    SK_TRY(status);
    return exit.status || exit.signal ? explain(*command, exit, &errors, err) : SK_OK;
}

sk_status sk_python_run(const char *module, const char *const *words, sk_text *answer,
                        sk_error *err) {
    SK_SCOPED(sk_arena) arena = {0};
    const own_program program = find_own_program();
    const char *const start[] = {SK_TRY_ALLOC(find_python(&program, &arena), err), "-c", launch,
                                 module, find_package(&program, &arena)};
    size_t count = 0;
    while (words[count])
        count++;
    const char **command = SK_TRY_NEW(&arena, const char *, SK_LENGTH(start) + count + 1, err);
    memcpy(command, start, sizeof start);
    memcpy(command + SK_LENGTH(start), words, count * sizeof *words);
    return run(command, answer, err);
}

/* A worker for the benchmark of workers: Rosenbrock's function, which crashes on 5% of its inputs
 * and hangs on 1%. It first sleeps for between a tenth and all of its argument, in microseconds. It
 * starts so quickly that 32 of it can be measured on a few cores. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GENES = 10 };

int main(int count, char **words) {
    const unsigned longest = count > 1 ? (unsigned)strtoul(words[1], NULL, 10) : 0;
    for (char line[1024]; fgets(line, sizeof line, stdin);) {
        double numbers[GENES + 1] = {0}, sum = 0; /* the last is the seed */
        char *at = line;
        for (int i = 0; i <= GENES && (at = strchr(at, ':')); i++)
            numbers[i] = strtod(at + 1, &at);
        const unsigned seed = (unsigned)numbers[GENES], fate = seed % 100;
        if (longest > 0)
            usleep(longest / 10 + seed / 100 % (longest - longest / 10));
        if (fate < 5)
            return 1;
        if (fate == 5)
            sleep(3600);
        for (int i = 0; i + 1 < GENES; i++) {
            const double valley = numbers[i + 1] - numbers[i] * numbers[i];
            sum += 100 * valley * valley + (1 - numbers[i]) * (1 - numbers[i]);
        }
        printf("%.17g\n", sum);
        fflush(stdout);
    }
    return 0;
}

/* Prints the table of docs/experiments.md: the share of seeds that give an interval, and of those that give one that
 * misses. Exits with 1 if more than 8% miss anywhere. Usage: coverage [SEEDS [LONGEST [REPLICATIONS [PRECISION
 * [MODEL]]]]] */
#include "tests/support/coverage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHORTEST_POWER = 3 };

static double argument(int count, char **words, int index, double otherwise) {
    return index < count ? strtod(words[index], nullptr) : otherwise;
}

static void print_heading(int longest_power) {
    printf("| Model | Warm-up |");
    for (int power = SHORTEST_POWER; power <= longest_power; power++) printf(" 1e%d |", power);
    printf("\n|---|---|");
    for (int power = SHORTEST_POWER; power <= longest_power; power++) printf("---|");
    putchar('\n');
}

/* Returns the largest percentage of misses. */
static double print_row(const KnownModel *model, LanRunOptions options, unsigned seeds, int longest_power) {
    double worst = 0;
    printf("| %s | %s |", model->name, options.warmup == LAN_WARMUP_AUTO ? "auto" : "none");
    for (int power = SHORTEST_POWER; power <= longest_power; power++) {
        options.until = pow(10, power);
        IntervalCounts counts = count_intervals(model, options, seeds);
        printf(" %.0f / %.1f |", 100.0 * counts.given / seeds, 100.0 * counts.missed / seeds);
        worst = fmax(worst, 100.0 * counts.missed / seeds);
    }
    putchar('\n');
    fflush(stdout);
    return worst;
}

int main(int count, char **words) {
    unsigned seeds = (unsigned)fmax(argument(count, words, 1, 400), 1);
    int longest_power = (int)lround(log10(fmax(argument(count, words, 2, 1e6), 1e3)));
    LanRunOptions options = {.engine.engine = LAN_ENGINE_NATIVE,
                             .replications = (uint32_t)fmax(argument(count, words, 3, 1), 1),
                             .precision = argument(count, words, 4, 0)};
    print_heading(longest_power);

    double worst = 0;
    for (size_t i = 0; known_model(i); i++) {
        if (count > 5 && !strstr(known_model(i)->name, words[5])) continue;

        options.warmup = 0;
        worst = fmax(worst, print_row(known_model(i), options, seeds, longest_power));
        options.warmup = LAN_WARMUP_AUTO;
        worst = fmax(worst, print_row(known_model(i), options, seeds, longest_power));
    }
    return worst > 8;
}

/* The C functions that tests declare as `extern`. */
#include <math.h>
#include <stdint.h>

double distance(double x, double y) { return hypot(x, y); }

int64_t mixed(int64_t count, double share, bool negate, double time) {
    return (negate ? -1 : 1) * (count + lround(share * time));
}

bool is_odd(int64_t number) { return number % 2; }

double half_of(double time) { return time / 2; }

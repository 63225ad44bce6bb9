#include "model/value.h"

#include <string.h>

__extension__ typedef unsigned __int128 Wide;

const char *type_name(Type type) {
    static const char *const names[] = {"int", "real", "bool", "time"};
    return names[type];
}

double value_as_real(Value value, Type type, Resolution resolution) {
    if (type == TYPE_REAL) return value.real;
    if (type == TYPE_TIME && value.integer == NEVER) return INFINITY;
    return type == TYPE_TIME ? units_of((double)value.integer, resolution) : (double)value.integer;
}

/* Writes `scaled / power_of_ten` without trailing zeroes. */
static Numeral decimal_numeral(bool negative, Wide scaled, uint64_t power_of_ten) {
    char digits[sizeof(Numeral)], *end = digits + sizeof digits, *at = end;
    Wide whole = scaled > UINT64_MAX ? scaled / power_of_ten : (uint64_t)scaled / power_of_ten;
    uint64_t fraction = (uint64_t)(scaled - whole * power_of_ten);
    for (; fraction || (at != end && power_of_ten > 1); power_of_ten /= 10, fraction /= 10)
        if (fraction % 10 || at != end) *--at = (char)('0' + fraction % 10);
    if (at != end) *--at = '.';
    for (; whole > UINT64_MAX; whole /= 10) *--at = (char)('0' + whole % 10);
    uint64_t narrow = (uint64_t)whole;
    do *--at = (char)('0' + narrow % 10);
    while (narrow /= 10);
    if (negative) *--at = '-';
    Numeral numeral = {};
    memcpy(numeral.text, at, (size_t)(end - at));
    return numeral;
}

Numeral time_numeral(int64_t ticks, Resolution resolution) {
    uint64_t size = ticks < 0 ? -(uint64_t)ticks : (uint64_t)ticks;
    return decimal_numeral(ticks < 0, (Wide)size * (uint64_t)resolution.numerator, (uint64_t)resolution.denominator);
}

/* The same digits as below, in exact integers, for the sizes that fill long logs: the real is `mantissa / 2^shift`, and
 * a decimal reads back as it if it is nearer than half the gap to the next real. */
static bool ordinary_numeral(double real, Numeral *numeral) {
    if (!(fabs(real) >= 1e-3 && fabs(real) < 1e14)) return false;
    int exponent = 0;
    uint64_t mantissa = (uint64_t)ldexp(frexp(fabs(real), &exponent), 53), power = 1;
    if (mantissa == UINT64_C(1) << 52) return false;
    int shift = 53 - exponent;
    while (((Wide)mantissa * power) >> shift < 100000000000000) power *= 10;
    for (;; power *= 10) {
        Wide exact = (Wide)mantissa * power, half = (Wide)1 << (shift - 1),
             digits = (exact + half - 1 + (exact >> shift & 1)) >> shift;
        Wide error = digits << shift > exact ? (digits << shift) - exact : exact - (digits << shift);
        if (2 * error < power) return *numeral = decimal_numeral(real < 0, digits, power), true;
    }
}

Numeral real_numeral(double real) {
    if (isnan(real)) return (Numeral){"nan"};
    if (fabs(real) < 1e15 && real == floor(real)) return decimal_numeral(signbit(real), (uint64_t)fabs(real), 1);
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    Numeral numeral;
    if (ordinary_numeral(real, &numeral)) return numeral;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(numeral.text, sizeof numeral.text, formats[i], real), nullptr) == real)
            break;
    return numeral;
}

Numeral value_numeral(Value value, Type type, Resolution resolution) {
    if (type == TYPE_REAL) return real_numeral(value.real);
    return time_numeral(value.integer, type == TYPE_TIME ? resolution : (Resolution){1, 1});
}

static bool parse_real(const char *text, double *real) {
    char *end = nullptr;
    *real = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*real) && !strpbrk(text, "xX");
}

/* Splits a valid unsigned numeral into up to 19 digits and a power of ten. */
static uint64_t split_decimal(const char *text, int64_t *exponent) {
    uint64_t digits = 0;
    bool after_point = false;
    for (*exponent = 0; *text && g_ascii_tolower(*text) != 'e'; text++) {
        if (*text == '.') after_point = true;
        if (!g_ascii_isdigit(*text)) continue;
        bool fits = digits < 1000000000000000000U;
        if (fits) digits = digits * 10 + (uint64_t)(*text - '0');
        *exponent += !fits - after_point;
    }
    if (*text) *exponent += CLAMP(g_ascii_strtoll(text + 1, nullptr, 10), -1000, 1000);
    return digits;
}

static bool parse_time(const char *text, Resolution resolution, int64_t *ticks) {
    double real = 0;
    if (!parse_real(text, &real) || !real_to_ticks(real, resolution, ticks)) return false;
    if (fabs((double)*ticks) < 1e14) return true;
    /* A double has too few digits for this many ticks. */
    int64_t exponent = 0;
    Wide above = (Wide)split_decimal(text, &exponent) * (uint64_t)resolution.denominator;
    Wide below = (uint64_t)resolution.numerator;
    for (; exponent > 0; exponent--) above *= 10;
    for (; exponent < 0; exponent++) below *= 10;
    Wide nearest = (above + below / 2) / below;
    if (nearest >= INT64_MAX) return false;
    *ticks = real < 0 ? -(int64_t)nearest : (int64_t)nearest;
    return true;
}

static bool parse_bool(const char *text, int64_t *truth) {
    *truth = !g_ascii_strcasecmp(text, "true");
    return *truth || !g_ascii_strcasecmp(text, "false");
}

static bool parse_integer(const char *text, int64_t *integer) {
    return g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, integer, nullptr);
}

bool value_parse(const char *text, Type type, Resolution resolution, Value *value) {
    if (type == TYPE_REAL) return parse_real(text, &value->real);
    if (type == TYPE_TIME) return parse_time(text, resolution, &value->integer);
    if (type == TYPE_BOOL)
        return parse_bool(text, &value->integer) || (parse_integer(text, &value->integer) && value->bits <= 1);
    if (parse_integer(text, &value->integer)) return true;
    double real = 0; /* 1e6 and 3.0 are whole numbers too */
    if (!parse_real(text, &real) || real != floor(real) || fabs(real) >= 0x1p53) return false;
    value->integer = (int64_t)real;
    return true;
}

bool value_parse_any(const char *text, Type *type, Value *value) {
    if (parse_bool(text, &value->integer)) *type = TYPE_BOOL;
    else *type = parse_integer(text, &value->integer) ? TYPE_INT : TYPE_REAL;
    return *type != TYPE_REAL || parse_real(text, &value->real);
}

bool resolution_from_real(double units, Resolution *resolution) {
    if (!(units > 0 && units < 1e15)) return false;
    int64_t exponent = 0;
    *resolution = (Resolution){(int64_t)split_decimal(real_numeral(units).text, &exponent), 1};
    if (exponent < -18) return false;
    for (; exponent < 0; exponent++) resolution->denominator *= 10;
    return true;
}

bool resolution_equal(Resolution a, Resolution b) {
    return a.numerator == b.numerator && a.denominator == b.denominator;
}

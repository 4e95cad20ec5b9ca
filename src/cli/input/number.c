#include "input/number.h"

#include <endian.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "input/records.h"

enum { LONGEST_NUMBER = 400, EXACT_DIGITS = 19, LARGEST_POWER = 27 };

static const uint64_t powers_of_five[LARGEST_POWER + 1] = {1U,
                                                           5U,
                                                           25U,
                                                           125U,
                                                           625U,
                                                           3125U,
                                                           15625U,
                                                           78125U,
                                                           390625U,
                                                           1953125U,
                                                           9765625U,
                                                           48828125U,
                                                           244140625U,
                                                           1220703125U,
                                                           6103515625U,
                                                           30517578125U,
                                                           152587890625U,
                                                           762939453125U,
                                                           3814697265625U,
                                                           19073486328125U,
                                                           95367431640625U,
                                                           476837158203125U,
                                                           2384185791015625U,
                                                           11920928955078125U,
                                                           59604644775390625U,
                                                           298023223876953125U,
                                                           1490116119384765625U,
                                                           7450580596923828125U};

static inline double power_of_two(int exponent)
{
    const uint64_t bits = (uint64_t)(1023 + exponent) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* digits / 10^places with one rounding, or false where that needs wider arithmetic. */
static inline bool divide_exactly(uint64_t digits, int64_t places, double *value)
{
    if (places == 0 || digits == 0) {
        *value = (double)digits;
        return true;
    }
    if (places < 0 || places > LARGEST_POWER) {
        return false;
    }
    const uint64_t divisor = powers_of_five[places];
    if ((digits | divisor) >> 53 == 0) {
        *value = (double)(int64_t)digits / (double)(int64_t)divisor * power_of_two((int)-places);
        return true;
    }
#ifdef __SIZEOF_INT128__
    /* A quotient of 62 or 63 bits, with any remainder in its last, rounds as the exact one does. */
    const int up = __builtin_clzll(digits), down = __builtin_clzll(divisor);
    const __uint128_t dividend = (__uint128_t)(digits << up) << 62;
    const uint64_t quotient = (uint64_t)(dividend / (divisor << down));
    const bool inexact = (uint64_t)dividend != quotient * (divisor << down);
    *value = (double)(int64_t)(quotient | inexact) * power_of_two(down - up - 62 - (int)places);
    return true;
#else
    return false;
#endif
}

/* Appends the digits at `at` to `*digits`, eight at a time while there are eight. */
static inline const char *read_digits(const char *at, const char *end, uint64_t *digits)
{
    uint64_t sum = *digits;
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, 8);
        word = le64toh(word) ^ 0x3030303030303030U;
        if (((word + 0x7676767676767676U) | word) & 0x8080808080808080U) {
            break;
        }
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ffU;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffffU;
        sum = sum * 100000000 + ((word * 10000 + (word >> 32)) & 0xffffffffU);
    }
    for (; at < end && is_digit(*at); at++) {
        sum = sum * 10 + (uint64_t)(*at - '0');
    }
    *digits = sum;
    return at;
}

static bool read_exponent(const char *at, const char *end, int64_t *exponent)
{
    if (*at != 'e' && *at != 'E') {
        return false;
    }
    const bool negative = ++at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    uint64_t size = 0;
    if (at == end || end - at > 6 || read_digits(at, end, &size) != end) {
        return false;
    }
    *exponent += negative ? -(int64_t)size : (int64_t)size;
    return true;
}

static bool ask_strtod(span digits, char mark, int64_t exponent, double *value)
{
    char text[LONGEST_NUMBER + 32];
    if (digits.length > LONGEST_NUMBER) {
        return false;
    }
    (void)snprintf(text, sizeof text, "%.*se%lld", (int)digits.length, digits.text,
                   (long long)exponent);
    char *point = memchr(text, mark, digits.length);
    if (point) {
        *point = '.';
    }
    *value = strtod(text, NULL);
    return isfinite(*value);
}

/* The number in `cell` times 10^exponent. */
static inline bool parse_scaled(span cell, char mark, int64_t exponent, double *value)
{
    const char *at = cell.text, *const end = at + cell.length;
    const bool negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    const char *const first = at;
    uint64_t digits = 0;
    at = read_digits(at, end, &digits);
    int64_t count = at - first, places = 0;
    if (at < end && *at == mark) {
        const char *fraction = at + 1;
        at = read_digits(fraction, end, &digits);
        places = at - fraction;
        count += places;
    }
    if (count == 0 || (at < end && !read_exponent(at, end, &exponent))) {
        return false;
    }
    for (const char *lead = first;
         count > EXACT_DIGITS && lead < at && (*lead == '0' || *lead == mark); lead++) {
        count -= *lead == '0';
    }
    if ((count > EXACT_DIGITS || !divide_exactly(digits, places - exponent, value)) &&
        !ask_strtod((span){first, (size_t)(at - first)}, mark, exponent, value)) {
        return false;
    }
    *value = negative ? -*value : *value;
    return true;
}

bool parse_number(span cell, char mark, double *value)
{
    return parse_scaled(cell, mark, 0, value);
}

static bool starts_with(span cell, const char *text)
{
    return cell.length >= strlen(text) && memcmp(cell.text, text, strlen(text)) == 0;
}

static span after(span cell, size_t count)
{
    return (span){cell.text + count, cell.length - count};
}

static size_t separator_length(span rest, char mark)
{
    const char *const separators[] = {
        mark == '.' ? "," : ".", " ",           "'", "\xc2\xa0", "\xe2\x80\xaf",
        "\xe2\x80\x89",          "\xe2\x80\x99"};
    for (int i = 0; i < COUNT(separators); i++) {
        if (starts_with(rest, separators[i])) {
            return strlen(separators[i]);
        }
    }
    return 0;
}

bool has_percent_sign(span cell)
{
    return cell.length > 0 && cell.text[cell.length - 1] == '%';
}

bool parse_written_number(span cell, char mark, bool divide, double *value)
{
    char plain[LONGEST_NUMBER] = "";
    size_t length = 0;
    const bool percent = has_percent_sign(cell);
    span rest = trim((span){cell.text, cell.length - percent});
    if (rest.length > sizeof plain) {
        return false;
    }
    if (starts_with(rest, "\xe2\x88\x92") || starts_with(rest, "\xe2\x80\x93")) {
        plain[length++] = '-';
        rest = after(rest, 3);
    } else if (starts_with(rest, "-") || starts_with(rest, "+")) {
        plain[length++] = rest.text[0];
        rest = after(rest, 1);
    }
    /* The first group has one to three digits and no leading zero, and the others have three. */
    for (bool first = true;; first = false) {
        size_t digits = 0;
        while (digits < rest.length && is_digit(rest.text[digits])) {
            plain[length++] = rest.text[digits++];
        }
        const size_t gap = separator_length(after(rest, digits), mark);
        if (first ? gap > 0 && (digits < 1 || digits > 3 || rest.text[0] == '0') : digits != 3) {
            return false;
        }
        rest = after(rest, digits + gap);
        if (gap == 0) {
            break;
        }
    }
    memcpy(plain + length, rest.text, rest.length);
    return parse_scaled((span){plain, length + rest.length}, mark, percent && divide ? -2 : 0,
                        value);
}

int possible_marks(span cell)
{
    double value;
    return (parse_written_number(cell, '.', false, &value) ? MARK_POINT : 0) |
           (parse_written_number(cell, ',', false, &value) ? MARK_COMMA : 0);
}

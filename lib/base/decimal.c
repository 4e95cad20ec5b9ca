#include "base/decimal.h"

#include <math.h>
#include <string.h>

/* Writes `digits` / 10^`decimals`. */
static cv_number_text with_point(bool negative, uint64_t digits, int32_t decimals)
{
    char backwards[2 * sizeof(cv_number_text)] = {0};
    char *at = backwards + sizeof(cv_number_text) - 1;
    for (int32_t place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place > 0) {
            *--at = '.';
        }
        *--at = (char)('0' + digits % 10);
    }
    if (negative) {
        *--at = '-';
    }
    cv_number_text number;
    memcpy(number.text, at, sizeof number.text);
    return number;
}

cv_number_text cv_decimal_integer(int64_t value)
{
    return with_point(value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, 0);
}

/* A double is m 2^e, and any number nearer to it than to its neighbours reads back as it. Times
 * 10^k, which gives 17 or 18 digits, that range is m 5^k 2^(e + k), give or take half a step:
 * exact in 128 bits from 1e-14 to 1e15. Digits go while the range still holds a whole number. */
static uint64_t shortest_digits(double size, int32_t *decimals)
{
    __extension__ typedef unsigned __int128 wide;
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    uint64_t fraction = bits & ((1ULL << 52) - 1);
    int32_t power = (int32_t)(bits >> 52) - 1023;
    int32_t tens = 16 - (int32_t)floor(power * 0.30102999566398120);
    wide fives = 1;
    for (int32_t i = 0; i < tens; i++) {
        fives *= 5;
    }
    int32_t shift = 54 - power - tens;
    wide scaled = (wide)(4 * (fraction | 1ULL << 52)) * fives;
    uint64_t below = (uint64_t)((scaled - (fraction ? 2 : 1) * fives) >> shift);
    uint64_t highest = (uint64_t)((scaled + 2 * fives - 1) >> shift);
    uint64_t doubled = (uint64_t)(scaled >> (shift - 1));
    for (; tens > 0 && highest / 10 > below / 10; tens--) {
        below /= 10;
        highest /= 10;
        doubled /= 10;
    }
    *decimals = tens;
    return CV_MIN(CV_MAX((doubled + 1) / 2, below + 1), highest);
}

cv_number_text cv_decimal_exact(double value)
{
    double size = fabs(value);
    if (size < 1e15 && size == (double)(uint64_t)size) {
        return with_point(signbit(value), (uint64_t)size, 0);
    }
    if (!(size >= 1e-14 && size < 1e15)) {
        return cv_number(value);
    }
    int32_t decimals;
    uint64_t digits = shortest_digits(size, &decimals);
    if (size >= 1e-4) {
        return with_point(value < 0, digits, decimals);
    }
    int32_t kept = 0;
    for (uint64_t rest = digits; rest >= 10; rest /= 10) {
        kept++;
    }
    cv_number_text number = with_point(value < 0, digits, kept);
    int32_t exponent = decimals - kept;
    const char ending[] = {'e', '-', (char)('0' + exponent / 10), (char)('0' + exponent % 10), 0};
    memcpy(number.text + strlen(number.text), ending, sizeof ending);
    return number;
}

cv_number_text cv_decimal_fixed(double value, int32_t decimals)
{
    static const double tens[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
    double digits = round(fabs(value) * tens[decimals]);
    if (digits < 1e15) {
        return with_point(value < 0 && digits > 0, (uint64_t)digits, decimals);
    }
    cv_number_text number;
    cv_format(number.text, sizeof number.text, fabs(value) < 1e15 ? "%.15g" : "%.3e", value);
    return number;
}

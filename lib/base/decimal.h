/* Numbers as digits, for tables with millions of them, where printf is most of the time. */
#ifndef CV_BASE_DECIMAL_H
#define CV_BASE_DECIMAL_H

#include "base/text.h"

cv_number_text cv_decimal_integer(int64_t value);

/* The fewest digits that read back as exactly `value`, laid out as %g does. */
cv_number_text cv_decimal_exact(double value);

/* Rounded to `decimals` places, from 0 to 12, and never "-0". From 1e15 on it has an exponent. */
cv_number_text cv_decimal_fixed(double value, int32_t decimals);

#endif

#include "data/values.h"

#include <math.h>

#include "base/text.h"

double cv_truth_value(const char *text)
{
    if (cv_same_word(text, "yes") || cv_same_word(text, "true")) {
        return 1;
    }
    return cv_same_word(text, "no") || cv_same_word(text, "false") ? 0 : NAN;
}

double cv_text_value(const char *text)
{
    double value;
    return cv_parse_number(text, &value) ? value : cv_truth_value(text);
}

/* Without printf, which would dominate the time for millions of identifiers. */
static cv_label whole_label(double value)
{
    cv_label label = {{0}};
    int64_t rest = (int64_t)fabs(value);
    int length = value < 0 ? 2 : 1;
    for (int64_t higher = rest / 10; higher > 0; higher /= 10) {
        length++;
    }
    label.text[0] = '-';
    do {
        label.text[--length] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    return label;
}

/* The Gregorian calendar repeats every 146,097 days; years run from March, so leap days come last.
 */
static cv_label date_label(double days)
{
    int64_t seconds = llround((days + 719468) * 86400);
    int day = (int)(seconds / 86400 % 146097);
    int year = (day - day / 1460 + day / 36524 - day / 146096) / 365;
    day -= 365 * year + year / 4 - year / 100;
    int month = (5 * day + 2) / 153;
    year += 400 * (int)(seconds / 86400 / 146097) + (month >= 10);

    cv_label label;
    int length = cv_format(label.text, sizeof label.text, "%04d-%02d-%02d", year,
                           (month + 2) % 12 + 1, day - (153 * month + 2) / 5 + 1);
    int clock = (int)(seconds % 86400);
    if (clock != 0) {
        cv_format(label.text + length, sizeof label.text - length, " %02d:%02d:%02d", clock / 3600,
                  clock / 60 % 60, clock % 60);
    }
    return label;
}

cv_label cv_value_label(cv_column_kind kind, double value)
{
    const double first_day = -719162; /* 0001-01-01 */
    const double last_day = 2932896;  /* 9999-12-31 */
    if (kind == CV_COLUMN_DATES && value >= first_day && value <= last_day) {
        return date_label(value);
    }
    if (fabs(value) <= 0x1p53 && value == trunc(value)) {
        return whole_label(value);
    }
    cv_label label;
    cv_format(label.text, sizeof label.text, "%s", cv_number(value).text);
    return label;
}

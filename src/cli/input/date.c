#include "input/date.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A date's numbers in the order written, before it is known which is the day. */
typedef struct date_parts {
    int numbers[3], widths[3];
    int count;
    int month;   /* from 1, if it is given by name */
    bool dotted; /* 31.01.24: those who write so put the day first */
    double seconds;
} date_parts;

static int read_integer(const char **at, int *value)
{
    int width = 0;
    for (*value = 0; is_digit(**at) && width < 9; ++*at, width++) {
        *value = *value * 10 + (**at - '0');
    }
    return width;
}

/* The position from 1 of the name that `word` begins, or 0. */
static int find_name(const char *word, size_t length, const char *const *names, int count)
{
    for (int i = 0; length >= 3 && i < count; i++) {
        if (strncasecmp(word, names[i], length) == 0) {
            return i + 1;
        }
    }
    return 0;
}

static bool take(const char **at, const char *word)
{
    const bool found = strncasecmp(*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

static bool read_zone(const char *at, double *seconds)
{
    at += strspn(at, " ");
    (void)(take(&at, "Z") || take(&at, "UTC") || take(&at, "GMT"));
    if (*at == '+' || *at == '-') {
        const int sign = *at++ == '+' ? 1 : -1;
        int hours, minutes = 0;
        const int width = read_integer(&at, &hours);
        if (width == 4) {
            minutes = hours % 100;
            hours /= 100;
        } else if (width == 0 || width > 2 ||
                   (take(&at, ":") && read_integer(&at, &minutes) != 2)) {
            return false;
        }
        *seconds -= sign * (hours * 3600 + minutes * 60);
    }
    return *at == '\0';
}

static bool read_time(const char *at, double *seconds)
{
    int hour, minute, second = 0;
    if (read_integer(&at, &hour) > 2 || !take(&at, ":") || read_integer(&at, &minute) != 2 ||
        (take(&at, ":") && read_integer(&at, &second) != 2)) {
        return false;
    }
    double fraction = 0, scale = 0.1;
    if (take(&at, ".") || take(&at, ",")) {
        for (; is_digit(*at); at++) {
            fraction += (*at - '0') * scale;
            scale /= 10;
        }
    }
    at += strspn(at, " ");
    (void)take(&at, "\xe2\x80\xaf");
    const bool morning = take(&at, "AM"), afternoon = !morning && take(&at, "PM");
    if (hour > (morning || afternoon ? 12 : 24) || minute > 59 || second > 60) {
        return false;
    }
    hour = morning || afternoon ? hour % 12 + 12 * afternoon : hour;
    *seconds = hour * 3600 + minute * 60 + second + fraction;
    return read_zone(at, seconds);
}

static bool read_word(const char **at, date_parts *parts)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    static const char *const days[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};
    static const char *const fillers[] = {"st", "nd", "rd", "th", "of", "at", "t"};
    const char *word = *at;
    while (isalpha((unsigned char)**at)) {
        ++*at;
    }
    const size_t length = (size_t)(*at - word);
    const int month = find_name(word, length, months, COUNT(months));
    if (month && !parts->month) {
        parts->month = month;
        return true;
    }
    for (int i = 0; parts->count > 0 && i < COUNT(fillers); i++) {
        if (length == strlen(fillers[i]) && strncasecmp(word, fillers[i], length) == 0) {
            return true;
        }
    }
    return find_name(word, length, days, COUNT(days)) > 0;
}

static bool skip_separator(const char **at)
{
    static const char *const separators[] = {" ",  "-",  "/",  ".",  ",", "年",
                                             "月", "日", "년", "월", "일"};
    for (int i = 0; i < COUNT(separators); i++) {
        if (take(at, separators[i])) {
            return true;
        }
    }
    return false;
}

static bool split_date(const char *at, date_parts *parts)
{
    *parts = (date_parts){0};
    while (*at) {
        const bool has_day = parts->count + (parts->month > 0) == 3;
        if (has_day && (is_digit(*at) || *at == ':')) {
            return read_time(at + (*at == ':'), &parts->seconds);
        }
        if (is_digit(*at)) {
            int value;
            const int width = read_integer(&at, &value);
            if (width == 8 && parts->count == 0 && value >= 18000000 && value < 22000000) {
                *parts = (date_parts){
                    {value / 10000, value / 100 % 100, value % 100}, {4, 2, 2}, 3, parts->month};
            } else if (parts->count < 3 && (width <= 2 || width == 4)) {
                parts->dotted = parts->dotted || (parts->count == 1 && *at == '.');
                parts->numbers[parts->count] = value;
                parts->widths[parts->count++] = width;
            } else {
                return false;
            }
        } else if (isalpha((unsigned char)*at) ? !read_word(&at, parts) : !skip_separator(&at)) {
            return false;
        }
    }
    return true;
}

static double civil_days(int year, int year_width, int month, int day)
{
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (year_width == 2) {
        year += year < 69 ? 2000 : 1900; /* as in POSIX */
    }
    const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    if (year < 1000 || month < 1 || month > 12 || day < 1 ||
        day > lengths[month - 1] + (leap && month == 2)) {
        return NAN;
    }
    const int before = year - 1;
    int days =
        365 * before + before / 4 - before / 100 + before / 400 + (leap && month > 2) + day - 1;
    for (int i = 0; i < month - 1; i++) {
        days += lengths[i];
    }
    return days - 719162;
}

/* NaN if the parts are no date in that order. A four-digit year first, or a month's name, leaves
 * the order no say. A month alone stands for its first day. */
static double days_in_order(const date_parts *parts, date_order order)
{
    const int *n = parts->numbers, *width = parts->widths;
    const bool year_first = width[0] == 4;
    if (parts->month && parts->count == 1) {
        return year_first ? civil_days(n[0], 4, parts->month, 1) : NAN;
    }
    if (parts->month && parts->count == 2) {
        return year_first || (order == ORDER_YMD && width[1] != 4)
                   ? civil_days(n[0], width[0], parts->month, n[1])
                   : civil_days(n[1], width[1], parts->month, n[0]);
    }
    if (parts->month || parts->count < 2) {
        return NAN;
    }
    if (parts->count == 2) {
        return year_first      ? civil_days(n[0], 4, n[1], 1)
               : width[1] == 4 ? civil_days(n[1], 4, n[0], 1)
                               : NAN;
    }
    if (year_first || order == ORDER_YMD) {
        return civil_days(n[0], width[0], n[1], n[2]);
    }
    return order == ORDER_MDY ? civil_days(n[2], width[2], n[0], n[1])
                              : civil_days(n[2], width[2], n[1], n[0]);
}

bool weigh_date(const char *text, date_order given, date_evidence *evidence)
{
    date_parts parts;
    evidence->last_was_open = evidence->conflict = false;
    const bool is_decimal = !text[strspn(text, "0123456789.,")] && strpbrk(text, ".,") &&
                            !strpbrk(strpbrk(text, ".,") + 1, ".,");
    if (is_decimal || !split_date(text, &parts)) {
        return false;
    }
    /* By custom, 31.01.2024 and 31-Jan-24 start with the day. */
    const bool day_first = parts.widths[0] != 4 && (parts.month || parts.dotted);
    double last = NAN;
    bool any = false, fits = false;
    for (date_order order = ORDER_DMY; order <= ORDER_YMD; order++) {
        const double days = days_in_order(&parts, order);
        const bool ruled_out =
            given ? order != given
                  : day_first && order != ORDER_DMY && (order == ORDER_YMD || parts.dotted);
        any = any || !isnan(days);
        if (isnan(days) || ruled_out) {
            evidence->excluded |= 1U << order;
        } else if (!(evidence->excluded >> order & 1)) {
            evidence->last_was_open = evidence->last_was_open || (fits && days != last);
            fits = true;
            last = days;
        }
    }
    evidence->conflict = any && !fits;
    return fits;
}

date_order settle_date_order(const date_evidence *evidence)
{
    date_order found = ORDER_UNKNOWN;
    for (date_order order = ORDER_DMY; order <= ORDER_YMD; order++) {
        if (!(evidence->excluded >> order & 1)) {
            if (found != ORDER_UNKNOWN) {
                return ORDER_UNKNOWN;
            }
            found = order;
        }
    }
    return found;
}

double date_days(const char *text, date_order order)
{
    date_parts parts;
    return split_date(text, &parts) ? days_in_order(&parts, order) + parts.seconds / 86400 : NAN;
}

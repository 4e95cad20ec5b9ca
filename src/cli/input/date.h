/* Dates and times in their usual spellings. */
#ifndef CLI_INPUT_DATE_H
#define CLI_INPUT_DATE_H

#include "input/reading.h"

/* What the dates of one column say about the order of day, month and year. Start it zeroed. */
typedef struct date_evidence {
    unsigned excluded;  /* a bit for each order that some date does not fit */
    bool last_was_open; /* the last date depends on the order */
    bool conflict;      /* the last text is a date, but in no order that is left */
} date_evidence;

/* False if `text` is not a date that agrees with `given` and with the evidence so far. */
bool weigh_date(const char *text, date_order given, date_evidence *evidence);

/* The one order that is left, or ORDER_UNKNOWN. */
date_order settle_date_order(const date_evidence *evidence);

/* Days since 1970-01-01, for a text that weigh_date accepted. A time with a zone becomes UTC. */
double date_days(const char *text, date_order order);

#endif

/* Dates and times of day, as logs have them. */
#pragma once

#include "model/value.h"

typedef enum { NO_DATE_TIME, LOCAL_DATE_TIME, ZONED_DATE_TIME, TIME_OF_DAY, UNCLEAR_DATE } DateTimeKind;

/* Reads ISO 8601 and its usual relatives, year first. One without a zone is taken as it stands, with no summer time. */
DateTimeKind date_time_parse(const char *text, int64_t *microseconds);
/* The microseconds in a unit such as "min", or 0 if there is no such unit. */
int64_t time_unit_parse(const char *name);
/* To the nearest tick. False if that is past the end of the clock. */
bool microseconds_to_ticks(int64_t microseconds, int64_t unit, Resolution resolution, int64_t *ticks);

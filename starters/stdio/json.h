/* Just enough JSON for the bridge's messages. A value is a pointer to its first character, in the line as it was read.
   NULL stands for a missing value, and every function takes it. */
#ifndef JSON_H
#define JSON_H

#include <stdbool.h>

typedef const char *Json;

/* A member of an object. */
Json json_get(Json object, const char *key);

/* Walk an array with: for (Json item = json_first(array); item; item = json_next(item)) */
Json json_first(Json array);
Json json_next(Json item);

/* Whether a value is this string. */
bool json_is(Json string, const char *text);

/* A string's characters, which end after json_length of them. The bridge sends none that need an escape. */
const char *json_text(Json string);
int json_length(Json string);

long long json_number(Json number);
bool json_true(Json value);

#endif

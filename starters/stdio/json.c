#include "json.h"

#include <stdlib.h>
#include <string.h>

static const char *skip_space(const char *at) { return at + strspn(at, " \t\r\n"); }

static const char *skip_string(const char *at) {
    for (at++; *at && *at != '"'; at++)
        if (*at == '\\' && at[1]) at++;
    return *at ? at + 1 : at;
}

/* The comma, colon or closing bracket that follows a value. */
static const char *end_of(Json value) {
    int depth = 0;
    const char *at = value;
    while (*at && (depth > 0 || !strchr(",:]}", *at))) {
        if (*at == '[' || *at == '{') depth++;
        if (*at == ']' || *at == '}') depth--;
        at = *at == '"' ? skip_string(at) : at + 1;
    }
    return at;
}

Json json_first(Json array) {
    if (!array || (*array != '[' && *array != '{')) return NULL;
    Json item = skip_space(array + 1);
    return *item == ']' || *item == '}' ? NULL : item;
}

Json json_next(Json item) {
    if (!item) return NULL;
    const char *end = end_of(item);
    return *end == ',' || *end == ':' ? skip_space(end + 1) : NULL;
}

Json json_get(Json object, const char *key) {
    if (!object || *object != '{') return NULL;
    for (Json name = json_first(object); name; name = json_next(json_next(name)))
        if (json_is(name, key)) return json_next(name);
    return NULL;
}

const char *json_text(Json string) { return string && *string == '"' ? string + 1 : ""; }

int json_length(Json string) { return (int)strcspn(json_text(string), "\""); }

bool json_is(Json string, const char *text) {
    size_t length = strlen(text);
    return string && *string == '"' && strncmp(string + 1, text, length) == 0 && string[length + 1] == '"';
}

long long json_number(Json number) { return number ? strtoll(number, NULL, 10) : 0; }

bool json_true(Json value) { return value && *value == 't'; }

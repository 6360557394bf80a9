/* Reads one message a line and writes one answer a line. Print anything else to stderr, which goes to the bot's log. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bot.h"

/* Far more than a message needs. Pages that are never touched cost no memory. */
static char line[1 << 24];
/* The parameters, as members of a JSON object. */
static char declared[1 << 15];

long time_left_ms(void) {
    char reply[200];
    puts("{\"time_left\": true}");
    fflush(stdout);
    if (!fgets(reply, sizeof reply, stdin)) return 0;
    Json left = json_get(reply, "time_left_ms");
    /* It is null if there is no clock. */
    return *left == 'n' ? LONG_MAX : (long)json_number(left);
}

static double declare(const char *name, double usual, double low, double high, bool whole) {
    size_t used = strlen(declared);
    snprintf(declared + used, sizeof declared - used,
             "%s\"%s\": {\"default\": %.17g, \"low\": %.17g, \"high\": %.17g, \"whole\": %s}", used ? ", " : "", name,
             usual, low, high, whole ? "true" : "false");
    Json given = json_get(json_get(line, "parameters"), name);
    return given ? strtod(given, NULL) : usual;
}

double parameter(const char *name, double usual, double low, double high) {
    return declare(name, usual, low, high, false);
}

int whole_parameter(const char *name, int usual, int low, int high) { return (int)declare(name, usual, low, high, true); }

static void answer(Json message) {
    for (Json event = json_first(json_get(message, "events")); event; event = json_next(event)) on_event(event);
    Json type = json_get(message, "type");
    if (json_is(type, "start")) {
        start(message);
        printf("{\"ready\": true, \"wants_end\": true, \"parameters\": {%s}}\n", declared);
    } else if (json_is(type, "turn") || json_is(type, "offer")) {
        Json move = json_is(type, "turn") ? play(message) : interject(message);
        if (move)
            printf("{\"move\": \"%.*s\"}\n", json_length(move), json_text(move));
        else
            puts("{\"decline\": true}");
    } else if (json_is(type, "exchange")) {
        char cards[512] = "";
        give_back(message, cards);
        printf("{\"give\": \"%s\"}\n", cards);
    } else {
        puts("{\"ready\": true}");
    }
}

int main(void) {
    while (fgets(line, sizeof line, stdin)) {
        answer(line);
        fflush(stdout);
    }
    return 0;
}

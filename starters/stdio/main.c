/* Reads one message a line and writes one answer a line. Print anything else to stderr, which goes to the bot's log. */
#include <limits.h>
#include <stdio.h>

#include "bot.h"

/* Far more than a message needs. Pages that are never touched cost no memory. */
static char line[1 << 24];

long time_left_ms(void) {
    char reply[200];
    puts("{\"time_left\": true}");
    fflush(stdout);
    if (!fgets(reply, sizeof reply, stdin)) return 0;
    Json left = json_get(reply, "time_left_ms");
    /* It is null if there is no clock. */
    return *left == 'n' ? LONG_MAX : (long)json_number(left);
}

static void answer(Json message) {
    Json type = json_get(message, "type");
    if (json_is(type, "start")) {
        puts("{\"ready\": true}");
    } else if (json_is(type, "turn")) {
        Json move = play(message);
        printf("{\"move\": \"%.*s\"}\n", json_length(move), json_text(move));
    } else if (json_is(type, "exchange")) {
        /* The hand comes worst first, and a card with its space takes three characters. */
        int count = (int)json_number(json_get(message, "count"));
        printf("{\"give\": \"%.*s\"}\n", 3 * count - 1, json_text(json_get(message, "hand")));
    } else if (json_is(type, "offer")) {
        puts("{\"decline\": true}");
    }
}

int main(void) {
    while (fgets(line, sizeof line, stdin)) {
        answer(line);
        fflush(stdout);
    }
    return 0;
}

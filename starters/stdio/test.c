#include <assert.h>
#include <stdio.h>

#include "bot.h"

/* A test has no bridge to ask, so a search gets no time. */
long time_left_ms(void) { return 0; }

/* And parameters have their defaults. */
double parameter(const char *name, double usual, double low, double high) {
    (void)name, (void)low, (void)high;
    return usual;
}
int whole_parameter(const char *name, int usual, int low, int high) { return (int)parameter(name, usual, low, high); }

static void keeps_a_pair_together(void) {
    Json turn = "{\"hand\": \"5C 5D 9H\", \"table\": \"4H\", \"legal_moves\": [\"5C\", \"9H\", \"pass\"]}";
    assert(json_is(play(turn), "9H"));
}

int main(void) {
    keeps_a_pair_together();
    puts("ok");
    return 0;
}

#include <assert.h>
#include <stdio.h>

#include "bot.h"

static void keeps_a_pair_together(void) {
    Json turn = "{\"hand\": \"5C 5D 9H\", \"table\": \"4H\", \"legal_moves\": [\"5C\", \"9H\", \"pass\"]}";
    assert(json_is(play(turn), "9H"));
}

int main(void) {
    keeps_a_pair_together();
    puts("ok");
    return 0;
}

/* The strategy. Hands and moves are text: a card is a rank and a suit, with a space before the next, as in "5C 5D". */
#include "bot.h"

#include <string.h>

static int count_rank(Json cards, char rank) {
    const char *text = json_text(cards);
    int count = 0;
    for (int at = 0; at < json_length(cards); at += (int)strcspn(text + at, " \"") + 1) {
        bool is_joker = text[at + 1] == 'K';
        count += text[at] == rank && !is_joker;
    }
    return count;
}

static bool is_whole_set(Json hand, Json move) {
    char rank = json_text(move)[0];
    return !json_is(move, "pass") && count_rank(move, rank) == count_rank(hand, rank);
}

/* Play the weakest move that breaks up no set, or else the weakest of all. */
Json play(Json turn) {
    Json hand = json_get(turn, "hand");
    Json weakest = json_first(json_get(turn, "legal_moves"));
    for (Json move = weakest; move; move = json_next(move))
        if (is_whole_set(hand, move)) return move;
    return weakest;
}

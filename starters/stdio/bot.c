/* The strategy. Hands and moves are text: a card is a rank and a suit, with a space before the next, as in "5C 5D". */
#include "bot.h"

#include <stdio.h>
#include <string.h>

/* A joker is "JK", which is not a jack. */
static char rank_of(const char *card) { return card[1] == 'K' ? '*' : card[0]; }

/* How many of these cards have a rank, or with 0, how many there are. */
static int count_cards(Json cards, char rank) {
    const char *text = json_text(cards);
    int count = 0;
    for (int at = 0; at < json_length(cards); at += (int)strcspn(text + at, " \"") + 1)
        count += !rank || rank_of(text + at) == rank;
    return count;
}

static bool is_whole_set(Json hand, Json move) {
    return !json_is(move, "pass") && count_cards(hand, rank_of(json_text(move))) == count_cards(move, 0);
}

/* Get numbers to tune here, as in: caution = parameter("caution", 0.5, 0, 2); */
void start(Json setup) { (void)setup; }

/* To count cards, look for json_is(json_get(event, "type"), "played"), and begin again at "deal_started". */
void on_event(Json event) { (void)event; }

/* Play the weakest move that breaks up no set, or else the weakest of all. */
Json play(Json turn) {
    Json hand = json_get(turn, "hand");
    Json weakest = json_first(json_get(turn, "legal_moves"));
    for (Json move = weakest; move; move = json_next(move))
        if (is_whole_set(hand, move)) return move;
    return weakest;
}

Json interject(Json offer) {
    (void)offer;
    return NULL;
}

/* The hand comes worst first, and a card with its space takes three characters. */
void give_back(Json exchange, char *cards) {
    int count = (int)json_number(json_get(exchange, "count"));
    sprintf(cards, "%.*s", 3 * count - 1, json_text(json_get(exchange, "hand")));
}

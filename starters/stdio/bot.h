#ifndef BOT_H
#define BOT_H

#include "json.h"

/* You write these five in bot.c. A message is valid only until the function returns, so copy what you keep. */

/* Given the "start" message, with the "rules" and a "seed". This runs on the time allowed for starting. */
void start(Json setup);

/* Given each event of the leg in order, before the decision that follows it. */
void on_event(Json event);

/* Given a "turn" message, return one of its "legal_moves". */
Json play(Json turn);

/* Given an "offer" to play out of turn, return one of its "legal_moves", or NULL to decline. */
Json interject(Json offer);

/* Given an "exchange" message, write "count" cards of its "hand" to `cards`, which has room for the whole hand. */
void give_back(Json exchange, char *cards);

/* Call these in `start`, to declare a number that `arena compare` and `arena tune` may change, and to get its value. */
double parameter(const char *name, double usual, double low, double high);
int whole_parameter(const char *name, int usual, int low, int high);

/* The milliseconds until this move starts to use your spare time. It asks the bridge, so call it every few
   milliseconds and not in your innermost loop. */
long time_left_ms(void);

#endif

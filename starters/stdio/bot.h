#ifndef BOT_H
#define BOT_H

#include "json.h"

/* Given a "turn" message, return one of its "legal_moves". */
Json play(Json turn);

/* The milliseconds until this move starts to use your spare time. It asks the bridge, so call it every few
   milliseconds and not in your innermost loop. */
long time_left_ms(void);

#endif

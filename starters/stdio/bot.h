#ifndef BOT_H
#define BOT_H

#include "json.h"

/* Given a "turn" message, return one of its "legal_moves". */
Json play(Json turn);

#endif

"""A competition client that knows the game only from its tables, and stops if they do not add up.

It plays single cards and passes on anything else. Like real clients, it takes each message in one read.
"""

import socket
import struct
import sys

server = socket.create_connection(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 42485))


def read(count=120):
    data = server.recv(4 * count)
    if not data:
        sys.exit()
    values = struct.unpack(f">{count}i", data)
    return [values[start : start + 15] for start in range(0, count, 15)] if count > 1 else values[0]


def write(cells):
    server.sendall(struct.pack(">120i", *(cells.get(divmod(index, 15), 0) for index in range(120))))


def cards(table):
    return {(row, column): table[row][column] for column in range(15) for row in range(5) if table[row][column]}


def choose(hand, field, is_lead, reversed, locked):
    singles = [cell for cell in hand if cell[0] < 4][:: -1 if reversed else 1]
    if not is_lead:
        if list(field.values()) != [1]:
            return {}
        ((row, column),) = field
        singles = [(r, c) for r, c in singles if (column - c if reversed else c - column) > 0]
        singles = [cell for cell in singles if cell[0] == row or not locked]
    return {singles[0]: 1} if singles else {(2, 7): 2} if (4, 1) in hand else {}


write({(0, 0): 20070, (1, 0): ord("t")})
me = read(1)
places = (0,) * 5
while True:
    deal = read()
    give, seats, field, out, counts = deal[5][1], deal[6][10:], {}, [], None
    assert (deal[5][0], deal[5][3], deal[6][5:10], sum(deal[6][:5])) == (1, 6, places, 53)
    assert len(cards(deal)) == deal[6][me] + give and give == (max(0, 2 - places[me]) if any(places) else 0)
    if give:
        write(dict(list(cards(deal).items())[:give]))
    ending = 0
    while not ending:
        turn = read()
        _, _, is_mine, mover, is_lead, _, reversed, locked = turn[5][:8]
        assert is_mine == (mover == me) and len(cards(turn)) == turn[6][me] and turn[6][mover]
        assert counts in (None, turn[6][:5]) and (counts or (not is_mine or turn[2][1]))
        if is_mine:
            write(play := choose(cards(turn), field, is_lead, reversed, locked))
            assert read(1) == (9 if play else 8)
        after = read()
        spent = 0 if cards(after) == field and not is_lead else len(cards(after))
        field, counts = cards(after), after[6][:5]
        assert counts == tuple(count - spent * (player == mover) for player, count in enumerate(turn[6][:5]))
        out += [mover] * (not counts[mover])
        ending = read(1)
        assert bool(ending) == (len(out) == 4)
    places = tuple(out.index(player) if player in out else 4 for player in range(5))

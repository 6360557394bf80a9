from arena_sdk import Bot, Move, View, run


class MyBot(Bot):
    def play(self, view: View) -> Move:
        """Play the weakest move that breaks up no set, or else the weakest of all."""
        for move in view.legal_moves:
            if is_whole_set(view, move):
                return move
        return view.legal_moves[0]


def is_whole_set(view: View, move: Move) -> bool:
    ranks = {card.rank for card in move.cards}
    return bool(ranks) and sum(card.rank in ranks for card in view.hand) == len(move.cards)


if __name__ == "__main__":
    run(MyBot())

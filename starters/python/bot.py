from arena_sdk import Bot, Move, View, run


class MyBot(Bot):
    def play(self, view: View) -> Move:
        """Play the weakest move that breaks up no set, or else the weakest of all."""
        for move in view.legal_moves:
            if is_whole_set(view, move):
                return move
        return view.legal_moves[0]


def is_whole_set(view: View, move: Move) -> bool:
    return not move.is_pass and sum(card.rank == move.cards[0].rank for card in view.hand) == len(move.cards)


if __name__ == "__main__":
    run(MyBot())

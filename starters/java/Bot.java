import java.util.List;

/** The strategy. Hands and moves are text: a card is a rank and a suit, with a space before the next, as in "5C 5D". */
public class Bot {
    /**
     * The leg is about to begin, with the setup's "rules" and "seed". This runs on the time allowed for starting.
     * Get numbers for `arena tune` here, as in `caution = parameters.number("caution", 0.5, 0, 2)`.
     */
    public void start(Json setup, Parameters parameters) {}

    /** Called for each event of the leg in order, such as {"type": "played", "seat": 2, "move": "5C 5D"}. */
    public void onEvent(Json event) {}

    /** Play the weakest move that breaks up no set, or else the weakest of all. */
    public String play(Json turn, Countdown time) {
        List<Json> moves = turn.get("legal_moves").list();
        for (Json move : moves) {
            if (isWholeSet(turn.get("hand").text(), move.text())) return move.text();
        }
        return moves.get(0).text();
    }

    /** Choose the cards to give back in an exchange. The hand comes worst first. */
    public String giveBack(Json exchange, Countdown time) {
        List<String> hand = List.of(exchange.get("hand").text().split(" "));
        return String.join(" ", hand.subList(0, (int) exchange.get("count").number()));
    }

    /** Play one of the offer's legal moves out of turn, or decline with null. */
    public String interject(Json offer, Countdown time) {
        return null;
    }

    private static boolean isWholeSet(String hand, String move) {
        if (move.equals("pass")) return false;
        int held = 0;
        for (String card : hand.split(" ")) {
            if (rankOf(card) == rankOf(move)) held++;
        }
        return held == move.split(" ").length;
    }

    /** A joker is "JK", which is not a jack. */
    private static char rankOf(String card) {
        return card.startsWith("JK") ? '*' : card.charAt(0);
    }
}

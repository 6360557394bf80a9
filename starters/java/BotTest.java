public class BotTest {
    static void keepsAPairTogether() {
        Json turn = Json.parse("""
            {"hand": "5C 5D 9H", "table": "4H", "legal_moves": ["5C", "9H", "pass"]}""");
        String move = new Bot().play(turn, () -> 0);
        if (!move.equals("9H")) throw new AssertionError("played " + move);
    }

    public static void main(String[] arguments) {
        keepsAPairTogether();
        System.out.println("ok");
    }
}

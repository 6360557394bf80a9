import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** Reads one message a line and writes one answer a line. */
public class Main {
    private static final BufferedReader IN = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    private static final PrintStream OUT = System.out;

    public static void main(String[] arguments) {
        // Standard output is for answers, so whatever the bot prints goes to its log.
        System.setOut(System.err);
        Bot bot = new Bot();
        Json clock = null;
        for (Json message = receive(); message != null; message = receive()) {
            if (message.get("type").text().equals("start")) clock = message.get("clock");
            send(answer(bot, message, new BridgeCountdown(clock)));
        }
    }

    private static String answer(Bot bot, Json message, Countdown time) {
        message.get("events").list().forEach(bot::onEvent);
        return switch (message.get("type").text()) {
            case "start" -> {
                Parameters parameters = new Parameters(message.get("parameters"));
                bot.start(message, parameters);
                yield "{\"ready\": true, \"wants_end\": true, \"parameters\": ".concat(parameters.asJson()).concat("}");
            }
            case "turn" -> object("move", bot.play(message, time));
            case "exchange" -> object("give", bot.giveBack(message, time));
            case "offer" -> {
                String move = bot.interject(message, time);
                yield move == null ? "{\"decline\": true}" : object("move", move);
            }
            default -> "{\"ready\": true}";
        };
    }

    private static String object(String key, String cards) {
        return String.join("\"", "{", key, ": ", cards, "}");
    }

    private static Json receive() {
        try {
            String line = IN.readLine();
            return line == null ? null : Json.parse(line);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static void send(String line) {
        OUT.println(line);
        OUT.flush();
    }

    /**
     * Only the bridge knows what is being charged, the compiler's threads included. Between its answers, this counts
     * the time that passes.
     */
    private static class BridgeCountdown implements Countdown {
        private double left;
        private double since = now();
        private double askAt;

        BridgeCountdown(Json clock) {
            left = clock.isNull() ? Double.POSITIVE_INFINITY : clock.get("move_ms").number();
            askAt = clock.get("cpu").isTrue() ? since : Double.POSITIVE_INFINITY;
        }

        @Override
        public synchronized double millisLeft() {
            if (now() >= askAt) {
                send("{\"time_left\": true}");
                left = receive().get("time_left_ms").number();
                since = now();
                askAt = since + Math.max(1, left / 4);
            }
            return Math.max(0, left - (now() - since));
        }

        private static double now() {
            return System.nanoTime() / 1e6;
        }
    }
}

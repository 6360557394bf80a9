import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Just enough JSON for the bridge's messages, whose strings need no escapes. */
public record Json(Object value) {
    public static Json parse(String line) {
        return new Parser(line).next();
    }

    /** A member of an object. One that is missing is null, as `isNull` tells. */
    public Json get(String key) {
        return value instanceof Map<?, ?> members && members.get(key) instanceof Json member ? member : new Json(null);
    }

    @SuppressWarnings("unchecked")
    public List<Json> list() {
        return (List<Json>) value;
    }

    public String text() {
        return (String) value;
    }

    public long number() {
        return (Long) value;
    }

    public double decimal() {
        return ((Number) value).doubleValue();
    }

    public boolean isTrue() {
        return Boolean.TRUE.equals(value);
    }

    public boolean isNull() {
        return value == null;
    }

    private static class Parser {
        private final String line;
        private int at;

        Parser(String line) {
            this.line = line;
        }

        Json next() {
            if (takes('{')) {
                Map<String, Json> members = new HashMap<>();
                while (!takes('}')) members.put(next().text(), next());
                return new Json(members);
            }
            if (takes('[')) {
                List<Json> items = new ArrayList<>();
                while (!takes(']')) items.add(next());
                return new Json(items);
            }
            if (takes('"')) {
                String text = line.substring(at, line.indexOf('"', at));
                at += text.length() + 1;
                return new Json(text);
            }
            int start = at;
            while (",]} ".indexOf(line.charAt(at)) < 0) at++;
            String word = line.substring(start, at);
            return switch (word) {
                case "null" -> new Json(null);
                case "true", "false" -> new Json(word.equals("true"));
                default -> word.contains(".") || word.contains("e")
                    ? new Json(Double.parseDouble(word))
                    : new Json(Long.parseLong(word));
            };
        }

        /** Skips separators, and then `sign` if it comes next. */
        private boolean takes(char sign) {
            while (" ,:".indexOf(line.charAt(at)) >= 0) at++;
            boolean found = line.charAt(at) == sign;
            if (found) at++;
            return found;
        }
    }
}

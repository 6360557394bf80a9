import java.util.StringJoiner;

/** The numbers that `arena play`, `arena compare` and `arena tune` may change. On a ladder they have their defaults. */
public class Parameters {
    private final Json given;
    private final StringJoiner declared = new StringJoiner(", ", "{", "}");

    Parameters(Json given) {
        this.given = given;
    }

    /** Declare a parameter, and get its value for this leg. */
    public double number(String name, double usual, double low, double high) {
        return declare(name, usual, low, high, false);
    }

    /** The same, for a parameter that is a whole number. */
    public int whole(String name, int usual, int low, int high) {
        return (int) declare(name, usual, low, high, true);
    }

    private double declare(String name, double usual, double low, double high, boolean whole) {
        String form = "\"%s\": {\"default\": %s, \"low\": %s, \"high\": %s, \"whole\": %s}";
        declared.add(String.format(form, name, usual, low, high, whole));
        return given.get(name).isNull() ? usual : given.get(name).decimal();
    }

    String asJson() {
        return declared.toString();
    }
}

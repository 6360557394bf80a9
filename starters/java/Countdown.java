/** The time of one move. */
public interface Countdown {
    /** The milliseconds until this move starts to use your spare time. It is infinite if there is no clock. */
    double millisLeft();
}

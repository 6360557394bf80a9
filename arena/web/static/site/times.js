// The server writes times in UTC. This puts them in the reader's own zone.

const full = new Intl.DateTimeFormat("en-GB", { dateStyle: "full", timeStyle: "long" });
const thisYear = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
const otherYear = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });
const withZone = new Intl.DateTimeFormat("en-GB", {
  weekday: "short", day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});

export function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time[datetime]")) {
    const moment = new Date(time.dateTime);
    time.title = full.format(moment);
    const usual = moment.getFullYear() === new Date().getFullYear() ? thisYear : otherYear;
    time.textContent = (time.closest("[data-with-zone]") ? withZone : usual).format(moment);
  }
}

//! Works out what the referee is charging: the bot's CPU time and its sleep, but not its waits for a core.

use std::cell::Cell;
use std::fs::File;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A hundredth of a core is free between turns.
const IDLE_PARTS: u32 = 100;
/// Time never runs this many times slower than the wall clock, as the referee stops waiting at 50.
const SLOWEST: u32 = 40;
const READ_EVERY: Duration = Duration::from_micros(200);

/// What this process had done at some moment.
#[derive(Clone, Copy, Debug)]
struct Usage {
    at: Instant,
    cpu: Duration,
    /// For how long the thread that is asked had run or waited for a core.
    awake: Duration,
}

/// Times one answer after another.
pub(crate) struct Timer {
    move_time: Duration,
    /// `None` where the charge is the time that passes, or cannot be followed.
    thread: Option<Arc<File>>,
    answered: Option<Usage>,
}

impl Timer {
    pub(crate) fn new(move_time: Duration, cpu: bool) -> Self {
        Timer { move_time, thread: cpu.then(own_thread).flatten(), answered: None }
    }

    pub(crate) fn asked(&self) -> Countdown {
        let asked = self.thread.as_deref().and_then(usage);
        let between_turns = self
            .answered
            .zip(asked)
            .map_or(Duration::ZERO, |(then, now)| (now.cpu - then.cpu).saturating_sub((now.at - then.at) / IDLE_PARTS));
        let allowed = self.move_time.saturating_sub(between_turns);
        Countdown { allowed, asked: asked.zip(self.thread.clone()), last: Cell::new((Instant::now(), Duration::ZERO)) }
    }

    pub(crate) fn answered(&mut self) {
        self.answered = self.thread.as_deref().and_then(usage);
    }
}

/// The time of one answer.
#[derive(Clone, Debug)]
pub(crate) struct Countdown {
    allowed: Duration,
    asked: Option<(Usage, Arc<File>)>,
    /// When the kernel was last asked, and what had been spent by then.
    last: Cell<(Instant, Duration)>,
}

impl Countdown {
    pub(crate) fn left(&self) -> Duration {
        let (read_at, spent) = self.last.get();
        let passed = read_at.elapsed();
        let Some((asked, thread)) = self.asked.as_ref().filter(|_| passed >= READ_EVERY) else {
            return self.allowed.saturating_sub(spent + passed);
        };
        let spent = usage(thread).map_or(spent + passed, |now| charge(*asked, now).max(spent + READ_EVERY));
        self.last.set((Instant::now(), spent));
        self.allowed.saturating_sub(spent)
    }
}

fn charge(asked: Usage, now: Usage) -> Duration {
    let (wall, cpu) = (now.at - asked.at, now.cpu - asked.cpu);
    // While this thread waits for others it only seems asleep, which is no reason to outrun the wall clock.
    let asleep = wall.saturating_sub(now.awake.saturating_sub(asked.awake));
    (cpu + asleep).min(wall).max(cpu).max(wall / SLOWEST)
}

/// The scheduler's figures for the calling thread. The file stays open, since it is read so often.
fn own_thread() -> Option<Arc<File>> {
    File::open("/proc/thread-self/schedstat").ok().map(Arc::new)
}

/// `None` once the bot has started another process, whose CPU time cannot be seen from here.
#[cfg(target_os = "linux")]
fn usage(thread: &File) -> Option<Usage> {
    use std::os::unix::fs::FileExt;

    // SAFETY: these are plain C structs, for which zeros are valid, and each call only fills in the one it is given.
    let cpu = unsafe {
        let (mut cpu, mut child, mut ended): (libc::timespec, libc::siginfo_t, libc::rusage) = std::mem::zeroed();
        let has_child = libc::waitid(libc::P_ALL, 0, &mut child, libc::WEXITED | libc::WNOHANG | libc::WNOWAIT) == 0;
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut ended);
        if has_child || ended.ru_minflt > 0 || libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut cpu) != 0 {
            return None;
        }
        Duration::new(cpu.tv_sec as u64, cpu.tv_nsec as u32)
    };
    let mut text = [0; 100];
    let length = thread.read_at(&mut text, 0).ok()?;
    let ran_and_waited = std::str::from_utf8(&text[..length]).ok()?.split(' ').take(2);
    let awake = ran_and_waited.map(|figure| figure.parse::<u64>().ok()).sum::<Option<u64>>()?;
    Some(Usage { at: Instant::now(), cpu, awake: Duration::from_nanos(awake) })
}

#[cfg(not(target_os = "linux"))]
fn usage(_thread: &File) -> Option<Usage> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn charged_ms(wall: u64, cpu: u64, awake: u64) -> u128 {
        let ms = Duration::from_millis;
        let asked = Usage { at: Instant::now(), cpu: ms(7), awake: ms(9) };
        charge(asked, Usage { at: asked.at + ms(wall), cpu: ms(7 + cpu), awake: ms(9 + awake) }).as_millis()
    }

    #[test]
    fn work_and_sleep_are_charged_and_waiting_for_a_core_is_not() {
        assert_eq!(charged_ms(100, 25, 100), 25);
        assert_eq!(charged_ms(100, 25, 60), 65);
        assert_eq!(charged_ms(100, 100, 0), 100);
        assert_eq!(charged_ms(100, 200, 100), 200);
        assert_eq!(charged_ms(4000, 1, 4000), 100);
    }
}

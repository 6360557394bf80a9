//! The numbers that a bot lets `arena play`, `arena compare` and `arena tune` change.

use std::collections::BTreeMap;
use std::env;
use std::fmt::Debug;
use std::sync::{LazyLock, Mutex};

/// Given a value for this name, a bot lists its parameters and does not play.
const LIST_THEM: &str = "?";

static GIVEN: LazyLock<BTreeMap<String, f64>> =
    LazyLock::new(|| read_values(&env::var("ARENA_PARAMETERS").unwrap_or_default()));
/// Each parameter's default and range, as JSON.
static DECLARED: Mutex<Vec<(String, String)>> = Mutex::new(Vec::new());

/// A type that a parameter can have. With an integer type, only whole numbers are tried.
pub trait Number: Copy + Debug + PartialOrd {
    #[doc(hidden)]
    fn from_given(value: f64) -> Option<Self>;
}

macro_rules! numbers {
    ($is_whole:expr => $($kind:ty),*) => {$(
        impl Number for $kind {
            fn from_given(value: f64) -> Option<Self> {
                (!$is_whole || value as $kind as f64 == value).then_some(value as $kind)
            }
        }
    )*};
}
numbers!(false => f32, f64);
numbers!(true => i32, i64, u32, u64, usize);

/// Declare a parameter, and get its value for this leg: `parameter("caution", 0.5, 0.0, 2.0)`.
///
/// Call it before [`run`](crate::run) or in [`Bot::start`](crate::Bot::start), and keep the result. On a ladder the
/// value is always `default`. Panics if the default, or the value that was given, is outside the range.
pub fn parameter<T: Number>(name: &str, default: T, low: T, high: T) -> T {
    let is_name = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    assert!(is_name, "a parameter's name is made of letters, digits and _, not {name:?}");
    assert!(low < high && (low..=high).contains(&default), "{name} needs its default from {low:?} to {high:?}");
    DECLARED.lock().unwrap().push((name.to_owned(), format!("[{default:?}, {low:?}, {high:?}]")));
    GIVEN.get(name).map_or(default, |&given| {
        let value = T::from_given(given).filter(|value| (low..=high).contains(value));
        value.unwrap_or_else(|| {
            panic!("{name} must be a number like {default:?}, from {low:?} to {high:?}, not {given}")
        })
    })
}

/// Once the bot has started. The error is what it must print in place of playing.
pub(crate) fn check() -> Result<(), String> {
    let declared = DECLARED.lock().unwrap();
    if GIVEN.contains_key(LIST_THEM) {
        let entries: Vec<_> = declared.iter().map(|(name, numbers)| format!("\"{name}\": {numbers}")).collect();
        return Err(format!("arena-parameters: {{{}}}", entries.join(", ")));
    }
    let unknown = GIVEN.keys().find(|given| declared.iter().all(|(name, _)| name != *given));
    unknown.map_or(Ok(()), |name| Err(format!("The bot has no parameter called {name:?}.")))
}

/// The arena writes a flat JSON object of numbers, whose names need no escapes.
fn read_values(json: &str) -> BTreeMap<String, f64> {
    let members = json.trim_matches(['{', '}']).split(',').filter_map(|member| member.split_once(':'));
    members
        .filter_map(|(name, value)| Some((name.trim().trim_matches('"').to_owned(), value.trim().parse().ok()?)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_their_types() {
        let values = read_values(r#"{"depth": 3, "caution": -2.5e-05}"#);
        assert_eq!((values["depth"], values["caution"], read_values("").len()), (3.0, -2.5e-5, 0));
        assert_eq!([3.0, 3.5, -1.0].map(usize::from_given), [Some(3), None, None]);
    }
}

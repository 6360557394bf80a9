//! Reads and rewrites the numbers in `weights.py`, and leaves the rest of it alone.

use std::ops::Range;

use crate::outlook::{FEATURES, NAMES, STAGES, Values};

pub type Weights = [Values; STAGES];

/// Where a feature's numbers are. The last feature has one, and the others have one for each stage.
fn span(text: &str, feature: usize) -> Result<Range<usize>, String> {
    let name = NAMES[feature];
    let (before, after) =
        if feature == FEATURES - 1 { (format!("{name} = "), ' ') } else { (format!("\"{name}\": ("), ')') };
    let start = text.find(&before).ok_or(format!("the file has no weights for {name}"))? + before.len();
    Ok(start..start + text[start..].find(after).unwrap_or_default())
}

pub fn read(text: &str) -> Result<Weights, String> {
    let mut weights = [Values::ZERO; STAGES];
    for feature in 0..FEATURES {
        for (stage, number) in weights.iter_mut().zip(text[span(text, feature)?].split(", ")) {
            stage.0[feature] = number.parse().map_err(|_| format!("{number:?} is not a number"))?;
        }
    }
    Ok(weights)
}

pub fn rewritten(mut text: String, weights: &Weights) -> Result<String, String> {
    for feature in 0..FEATURES {
        let stages = &weights[..if feature == FEATURES - 1 { 1 } else { STAGES }];
        let numbers: Vec<_> =
            stages.iter().map(|stage| format!("{:.2}", stage.0[feature]).replace("-0.00", "0.00")).collect();
        text.replace_range(span(&text, feature)?, &numbers.join(", "));
    }
    Ok(text)
}

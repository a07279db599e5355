//! Numbers as people read them.

/// Three significant figures, with an exponent only for very large or small values.
pub fn figure(value: f64) -> String {
    let size = value.abs();
    if size == 0.0 {
        "0".into()
    } else if (1e-3..1e5).contains(&size) {
        // Nudged, so that 99.99 is 100 and not 100.0.
        format!("{value:.*}", (2 - (size * 1.0005).log10().floor() as i32).max(0) as usize)
    } else {
        format!("{value:.2e}")
    }
}

/// [`figure`] with no trailing zeros.
pub fn brief(value: f64) -> String {
    let text = figure(value);
    let (digits, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    let digits = if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits };
    format!("{digits}{exponent}")
}

/// Seconds, in the unit that suits them.
pub fn duration(seconds: f64) -> String {
    match seconds {
        _ if seconds >= 1.0 || seconds == 0.0 => format!("{} s", figure(seconds)),
        _ if seconds >= 1e-3 => format!("{} ms", figure(seconds * 1e3)),
        _ => format!("{} µs", figure(seconds * 1e6)),
    }
}

/// A share, as a percentage.
pub fn percent(share: f64) -> String {
    format!("{}%", figure(share * 100.0))
}

/// A count with its noun, which takes an `s` unless there is one.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

//! Limits with units: `10s`, `5m`, `4G`.

use std::time::Duration;

fn scaled(text: &str, unit: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    let text = text.trim().to_lowercase();
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let value = number.trim().parse::<f64>().ok()? * unit(&text[number.len()..])?;
    (0.0..1e18).contains(&value).then_some(value)
}

/// Reads a time such as `10s`, `5m` or `1h`. A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let unit = |unit: &str| match unit {
        "ms" => Some(0.001),
        "" | "s" => Some(1.0),
        "m" => Some(60.0),
        "h" => Some(3600.0),
        _ => None,
    };
    // A century is for ever, and cannot overflow a clock.
    let duration = scaled(text, unit).map(|seconds| Duration::from_secs_f64(seconds.min(3.2e9)));
    duration.ok_or_else(|| "expected a time such as 10s, 5m or 1h".into())
}

/// Reads a size such as `500M` or `4G`. A bare number is MiB.
pub fn parse_bytes(text: &str) -> Result<u64, String> {
    let unit = |unit: &str| match unit {
        "k" | "kb" | "kib" => Some(1024.0),
        "" | "m" | "mb" | "mib" => Some(1024.0 * 1024.0),
        "g" | "gb" | "gib" => Some(1024.0 * 1024.0 * 1024.0),
        _ => None,
    };
    scaled(text, unit)
        .map(|bytes| bytes as u64)
        .ok_or_else(|| "expected a size such as 500M or 4G".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bare_numbers_are_seconds_and_mebibytes() {
        assert_eq!(
            ["90", "90s", "1.5m"].map(|text| parse_duration(text).unwrap().as_secs()),
            [90; 3]
        );
        assert_eq!(
            ["2048", "2G", "2097152K"].map(|text| parse_bytes(text).unwrap()),
            [2 << 30; 3]
        );
        assert!(
            ["-1", "nan", "inf", "5x", ""]
                .iter()
                .all(|text| parse_duration(text).is_err())
        );
    }
}

//! Reads numbers without losing digits.
//!
//! A number that 64 bits cannot hold, such as an account number of 25 digits, is carried as text. It then reaches a
//! field, an address or a comparison as it was written.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::canonical;
use crate::plan::value::text_of;

/// Beyond this, a double does not have every whole number.
const LARGEST_EXACT: f64 = 9_007_199_254_740_991.0;

/// A number of any length: 0.`digits` × 10^`exponent`.
#[derive(PartialEq)]
struct Decimal {
    /// -1, 0 or 1.
    sign: i8,
    exponent: i64,
    /// With no zero at either end.
    digits: String,
}

impl Decimal {
    fn parse(text: &str) -> Option<Self> {
        // Rust's own reader checks the shape. It also takes words such as `inf`, which have no digit.
        if text.parse::<f64>().is_err() || !text.contains(|sign: char| sign.is_ascii_digit()) {
            return None;
        }
        let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let mantissa = mantissa.trim_start_matches(['+', '-']);
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = format!("{whole}{fraction}");
        let significant = all.trim_start_matches('0');
        if significant.is_empty() {
            return Some(Self { sign: 0, exponent: 0, digits: String::new() });
        }
        Some(Self {
            sign: if text.starts_with('-') { -1 } else { 1 },
            exponent: i64::from(power.parse::<i32>().ok()?) + significant.len() as i64 - fraction.len() as i64,
            digits: significant.trim_end_matches('0').to_owned(),
        })
    }
}

/// A JSON number if one prints with the same digits, and else the text. `None` if it is not a number.
pub fn read(text: &str) -> Option<Value> {
    let written = Decimal::parse(text)?;
    if let Ok(whole) = text.parse::<i64>().map(Value::from).or_else(|_| text.parse::<u64>().map(Value::from)) {
        return Some(whole);
    }
    let double = Value::from(canonical::number(text.parse().ok()?));
    let printed = text_of(&double);
    let gains_an_exponent = printed.contains('e') && !text.contains(['e', 'E']);
    let is_same = Decimal::parse(&printed) == Some(written) && !gains_an_exponent;
    Some(if is_same { double } else { text.into() })
}

/// Compares two numbers by all their digits. `None` if one of them is not a number.
pub fn compare(left: &str, right: &str) -> Option<Ordering> {
    let left = Decimal::parse(left)?;
    let right = Decimal::parse(right)?;
    let by_size = left.exponent.cmp(&right.exponent).then_with(|| left.digits.cmp(&right.digits));
    Some(left.sign.cmp(&right.sign).then(if left.sign < 0 { by_size.reverse() } else { by_size }))
}

/// Reads JSON, and each number in it as [`read`] does.
pub fn parse_json(text: &str) -> serde_json::Result<Value> {
    // This checks the text, and limits how deep `parse_exactly` goes.
    let rounded: Value = serde_json::from_str(text)?;
    if any_number(&rounded, &|number| number.is_f64()) { parse_exactly(text.trim()) } else { Ok(rounded) }
}

fn parse_exactly(text: &str) -> serde_json::Result<Value> {
    if text.starts_with('[') {
        let items: Vec<&RawValue> = serde_json::from_str(text)?;
        items.into_iter().map(|item| parse_exactly(item.get())).collect()
    } else if text.starts_with('{') {
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
        fields.into_iter().map(|(name, field)| Ok((name, parse_exactly(field.get())?))).collect()
    } else {
        read(text).map_or_else(|| serde_json::from_str(text), Ok)
    }
}

fn any_number(value: &Value, test: &impl Fn(&serde_json::Number) -> bool) -> bool {
    match value {
        Value::Number(number) => test(number),
        Value::Array(items) => items.iter().any(|item| any_number(item, test)),
        Value::Object(fields) => fields.values().any(|field| any_number(field, test)),
        _ => false,
    }
}

fn is_beyond_doubles(number: &serde_json::Number) -> bool {
    number.as_f64().is_some_and(|size| size.abs() > LARGEST_EXACT)
}

/// Whether another program's JSON reader has turned a long whole number in the value into a double.
pub fn was_rounded(value: &Value) -> bool {
    any_number(value, &|number| number.is_f64() && is_beyond_doubles(number))
}

/// The value with each whole number that JavaScript would round turned into text.
pub fn for_javascript(value: &Value) -> Value {
    match value {
        Value::Number(number) if !number.is_f64() && is_beyond_doubles(number) => number.to_string().into(),
        Value::Array(items) => items.iter().map(for_javascript).collect(),
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), for_javascript(field))).collect(),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn any_number_prints_with_the_digits_that_it_was_written_with() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let mut digits = |most: usize| -> String { (0..random.usize(..most)).map(|_| random.digit(10)).collect() };
            let whole = digits(30);
            let fraction = digits(25);
            for text in [format!("7{whole}"), format!("-7{whole}.{fraction}1"), format!("0.{fraction}1")] {
                assert_eq!(text_of(&read(&text).unwrap()), text);
                assert_eq!(text_of(&parse_json(&format!(" {{\"a\": [ {text} ]}}")).unwrap()["a"][0]), text);
            }
        }
    }

    #[test]
    fn ordinary_numbers_stay_numbers() {
        let parsed = parse_json(r#"[2.50, 1e3, -0.0, 0.30000000000000004, "7", true, null]"#).unwrap();
        assert_eq!(parsed, json!([2.5, 1000, 0, 0.1 + 0.2, "7", true, null]));
        assert_eq!(["inf", "NaN", "", "1,5", "1e"].map(read), [None, None, None, None, None]);
    }

    #[test]
    fn every_digit_counts_in_a_comparison() {
        let rising =
            ["-1e30", "-9007199254740993", "-9007199254740992", "0", "0.09", ".1", "0.10000000000000000001", "10"];
        for pair in rising.windows(2) {
            assert_eq!(compare(pair[0], pair[1]), Some(Ordering::Less), "{pair:?}");
        }
        assert_eq!(compare("010.50", "+1.05e1"), Some(Ordering::Equal));
    }
}

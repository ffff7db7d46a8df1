//! Unique values, dates, one-time codes and arithmetic.

use jiff::{Span, ZonedDateTime};
use rust_decimal::{Decimal, RoundingStrategy};
use serde_json::Value;
use totp_rs::{Builder, Secret, Totp};
use uuid::Uuid;
use yam_formats::date_format::DateFormat;
use yam_formats::number;
use yam_formats::plan::step::{Arithmetic, DateShift, DateUnit, Operator, UniqueKind};
use yam_formats::plan::value::ValueRef;

use super::{ValueReader, data_failure};
use crate::Failed;

/// A name has only small letters and digits, and a number fits 32 bits, since most applications take those.
pub(crate) fn unique(kind: UniqueKind, prefix: Option<String>) -> String {
    let uuid = Uuid::new_v4();
    // The other bits of a UUID hold its version.
    let random = uuid.as_u64_pair().1 & (u64::MAX >> 2);
    let letters = || (0..10).filter_map(|place| char::from_digit((random / 36u64.pow(place) % 36) as u32, 36));
    let start = |usual: &str| prefix.clone().unwrap_or_else(|| usual.to_owned());
    match kind {
        UniqueKind::Name => start("yam") + &String::from_iter(letters()),
        UniqueKind::Email => start("yam") + &String::from_iter(letters()) + "@example.com",
        UniqueKind::Number => format!("{}{}", start(""), 100_000_000 + random % 900_000_000),
        UniqueKind::Uuid => format!("{}{uuid}", start("")),
    }
}

/// The generator for a base32 seed as sites show it, or for the `otpauth:` address in their QR codes.
pub(crate) fn one_time_codes(seed: &str) -> Option<Totp> {
    if seed.starts_with("otpauth:") {
        return Totp::from_url_unchecked(seed)
            .ok()
            .filter(|codes| codes.step() > 0 && (6..=8).contains(&codes.digits()));
    }
    let letters = seed.replace(|sign: char| sign.is_whitespace() || "-=".contains(sign), "").to_uppercase();
    let secret = Secret::try_from_base32(letters).ok().filter(|secret| !secret.as_bytes().is_empty())?;
    // Many sites have seeds of 80 bits, which the checked builder refuses.
    Some(Builder::new().with_secret(secret).build_noncompliant())
}

impl ValueReader<'_> {
    pub(crate) fn date(
        self,
        now: ZonedDateTime,
        shift: Option<&DateShift>,
        format: Option<&DateFormat>,
    ) -> Result<String, Failed> {
        let time = match shift {
            Some(shift) => self.shifted(&now, shift)?,
            None => now,
        };
        Ok(format.map_or_else(|| time.date().to_string(), |format| format.format(&time)))
    }

    fn shifted(self, now: &ZonedDateTime, shift: &DateShift) -> Result<ZonedDateTime, Failed> {
        let amount = i64::from(self.count(&shift.amount)?) * if shift.is_forward { 1 } else { -1 };
        let span = match shift.unit {
            DateUnit::Days => Span::new().try_days(amount),
            DateUnit::Weeks => Span::new().try_weeks(amount),
            DateUnit::Months => Span::new().try_months(amount),
            DateUnit::Years => Span::new().try_years(amount),
        };
        span.and_then(|span| now.checked_add(span)).map_err(|_| data_failure("that date is beyond the calendar"))
    }

    /// Multiplies and divides first, and then adds up.
    pub(crate) fn calculate(self, Arithmetic { first, rest, decimals }: &Arithmetic) -> Result<Value, Failed> {
        let too_large = || data_failure("the calculation needs more than 28 digits");
        let mut sum = Decimal::ZERO;
        let mut term = self.decimal(first)?;
        for (operator, written) in rest {
            let operand = self.decimal(written)?;
            term = match operator {
                Operator::Times => term.checked_mul(operand).ok_or_else(too_large)?,
                Operator::Over if operand.is_zero() => {
                    return Err(data_failure(format!("{written} is 0, and nothing can be divided by that")));
                }
                Operator::Over => term.checked_div(operand).ok_or_else(too_large)?,
                Operator::Plus | Operator::Minus => {
                    sum = sum.checked_add(term).ok_or_else(too_large)?;
                    if *operator == Operator::Plus { operand } else { -operand }
                }
            };
        }
        let result = sum.checked_add(term).ok_or_else(too_large)?.normalize();
        let Some(decimals) = *decimals else { return Ok(number::read(&result.to_string()).unwrap_or_default()) };
        // A rounded result is text, so that it keeps the zeros at its end, as a price on a page does.
        let mut rounded = result.round_dp_with_strategy(decimals, RoundingStrategy::MidpointAwayFromZero).normalize();
        rounded.rescale(decimals);
        Ok(rounded.to_string().into())
    }

    fn decimal(self, value: &ValueRef) -> Result<Decimal, Failed> {
        let text = self.text(value)?;
        let exact = Decimal::from_str_exact(text.trim()).or_else(|_| Decimal::from_scientific(text.trim()));
        number::read(text.trim()).and(exact.ok()).ok_or_else(|| {
            data_failure(format!("{value} is {}, which is not a number of at most 28 digits", self.quoted(&text)))
                .next("read a price or an amount with `Remember the number in … as name`")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_those_of_rfc_6238() {
        let seed = "gezd gnbv gy3t qojq gezd gnbv gy3t qojq";
        assert_eq!(one_time_codes(seed).unwrap().generate(1_111_111_109).to_string(), "081804");
        let address = "otpauth://totp/a?secret=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ&digits=8";
        assert_eq!(one_time_codes(address).unwrap().generate(59).to_string(), "94287082");
        for seed in ["", "not base32!", &address.replace("digits=8", "period=0"), &address.replace("=8", "=99")] {
            assert!(one_time_codes(seed).is_none(), "{seed}");
        }
    }
}

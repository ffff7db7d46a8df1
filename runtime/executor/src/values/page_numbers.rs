//! Reads a number as pages write it: `$1,200.50`, `1.200,50 €`, `1 200,5`, `−3`.

use std::ops::Range;

use yam_driver::Notation;

const MINUS_SIGNS: [char; 3] = ['-', '−', '–'];
const APOSTROPHES: [char; 2] = ['\'', '’'];
const CURRENCY_SIGNS: &str = "$€£¥₹₽₩₺₪";
/// After a number, these multiply it.
const MAGNITUDES: &str = "k K M B bn mn thousand million billion Tsd Mio Mrd";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unclear {
    NoNumber,
    Several,
    /// As `1,200` on a page that names no language.
    Separator,
    Malformed,
    Abbreviated,
    Sign,
}

impl Unclear {
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::NoNumber => "has no number",
            Self::Several => "has more than one number",
            Self::Separator => "could be a fraction or thousands, and the page does not name its language",
            Self::Malformed => "is not written as a number is",
            Self::Abbreviated => "is abbreviated",
            Self::Sign => "may or may not be negative",
        }
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct PageNumber {
    /// As in `-1200.50`.
    pub digits: String,
    /// Where its digits stand in the text.
    pub place: Range<usize>,
}

/// The one number in the text. `notation` is that of the page's language, if it names one.
pub(crate) fn read(text: &str, notation: Option<Notation>) -> Result<PageNumber, Unclear> {
    let first = text.find(|sign: char| sign.is_ascii_digit()).ok_or(Unclear::NoNumber)?;
    let end = text.rfind(|sign: char| sign.is_ascii_digit()).unwrap_or(first) + 1;
    // `.5` is a half, but `Rs.5` is five.
    let stem = text[..first].strip_suffix(['.', ',']).filter(|stem| !stem.ends_with(char::is_alphabetic));
    let start = stem.map_or(first, str::len);
    let (before, after) = (&text[..start], &text[end..]);
    let digits = unsigned(&text[start..end], notation)?;

    let next_word = after.trim_start().split(|sign: char| !sign.is_alphabetic()).next().unwrap_or_default();
    if MAGNITUDES.split(' ').any(|word| word == next_word) {
        return Err(Unclear::Abbreviated);
    }
    let sign = if is_negative(before, after)? { "-" } else { "" };
    Ok(PageNumber { digits: format!("{sign}{digits}"), place: start..end })
}

fn is_negative(before: &str, after: &str) -> Result<bool, Unclear> {
    let is_currency = |sign: char| CURRENCY_SIGNS.contains(sign);
    let lead = before.trim_end_matches(|sign: char| is_currency(sign) || sign == ' ');
    let has_currency = before.contains(is_currency) || after.contains(is_currency);
    // Accountants write a loss in brackets, or with the minus last.
    if (has_currency && lead.ends_with('(')) || after.trim_end().chars().eq(['-']) {
        return Err(Unclear::Sign);
    }
    match lead.strip_suffix(MINUS_SIGNS) {
        // A hyphen, as in `BK-12`.
        Some(stem) if stem.ends_with(char::is_alphanumeric) => Ok(false),
        // A dash, as in `Total - 12`.
        Some(stem) if !stem.is_empty() && before[lead.len()..].starts_with(' ') => Err(Unclear::Sign),
        Some(_) => Ok(true),
        // The currency may be a word, as in `-R$ 5`.
        None => Ok(before.starts_with(MINUS_SIGNS) && before.chars().count() <= 5),
    }
}

fn unsigned(written: &str, notation: Option<Notation>) -> Result<String, Unclear> {
    let is_separator = |sign: char| ".,".contains(sign) || sign.is_whitespace() || APOSTROPHES.contains(&sign);
    if written.contains(|sign: char| !sign.is_ascii_digit() && !is_separator(sign)) {
        return Err(Unclear::Several);
    }
    let (whole, fraction) = match decimal_sign(written, notation)? {
        Some(at) => (&written[..at], &written[at + 1..]),
        None => (written, ""),
    };
    let groups_by_space = notation.is_some_and(|notation| notation.group.is_whitespace()) || !fraction.is_empty();
    if fraction.contains(is_separator) || (whole.contains(char::is_whitespace) && !groups_by_space) {
        return Err(Unclear::Several);
    }
    let groups: Vec<&str> = whole.split(is_separator).collect();
    if let [first, middle @ .., last] = &groups[..] {
        // India has groups of two before the last.
        let is_grouped = (1..=3).contains(&first.len()) && middle.iter().all(|group| (2..=3).contains(&group.len()));
        let separators: Vec<&str> = whole.matches(is_separator).collect();
        if !is_grouped || last.len() != 3 || separators.iter().any(|separator| *separator != separators[0]) {
            return Err(Unclear::Malformed);
        }
    }
    let whole = if whole.is_empty() { "0".to_owned() } else { groups.concat() };
    Ok(if fraction.is_empty() { whole } else { format!("{whole}.{fraction}") })
}

/// Where the point or comma stands that starts the fraction.
fn decimal_sign(written: &str, notation: Option<Notation>) -> Result<Option<usize>, Unclear> {
    let Some(at) = written.rfind(['.', ',']) else { return Ok(None) };
    let sign = char::from(written.as_bytes()[at]);
    let (before, after) = (&written[..at], &written[at + 1..]);
    if before.contains(sign) {
        return Ok(None);
    }
    let could_be_a_group = (1..=3).contains(&before.len()) && !before.starts_with('0');
    if after.len() != 3 || !could_be_a_group {
        return Ok(Some(at));
    }
    match notation {
        Some(notation) if notation.decimal == sign => Ok(Some(at)),
        Some(notation) if notation.group == sign => Ok(None),
        _ => Err(Unclear::Separator),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENGLISH: Option<Notation> = Some(Notation { decimal: '.', group: ',' });
    const GERMAN: Option<Notation> = Some(Notation { decimal: ',', group: '.' });
    const FRENCH: Option<Notation> = Some(Notation { decimal: ',', group: '\u{202f}' });

    #[test]
    fn reads_what_has_one_meaning() {
        for (text, notation, digits) in [
            ("Total: $1,200.50", None, "1200.50"),
            ("1.200,50 €", None, "1200.50"),
            ("1,200", ENGLISH, "1200"),
            ("1,200", GERMAN, "1.200"),
            ("0,200", None, "0.200"),
            ("1 200 €", FRENCH, "1200"),
            ("CHF 1’200.50", None, "1200.50"),
            ("₹1,20,000", None, "120000"),
            ("-$10.00", None, "-10.00"),
            ("Change: −3 %", None, "-3"),
            ("-R$ 5,00", None, "-5.00"),
            ("BK-12", None, "12"),
            ("Inbox (3)", None, "3"),
            ("$.5", None, "0.5"),
            ("Rs.5", None, "5"),
            ("5 kg.", None, "5"),
        ] {
            assert_eq!(read(text, notation).map(|number| number.digits).as_deref(), Ok(digits), "{text}");
        }
    }

    #[test]
    fn refuses_what_has_none_or_two() {
        for (text, notation, why) in [
            ("Free", ENGLISH, Unclear::NoNumber),
            ("3 of 12", ENGLISH, Unclear::Several),
            ("3 100", ENGLISH, Unclear::Several),
            ("1,200", None, Unclear::Separator),
            ("1.200", FRENCH, Unclear::Separator),
            ("09.03.2031", GERMAN, Unclear::Malformed),
            ("1.2k", ENGLISH, Unclear::Abbreviated),
            ("($5.00)", ENGLISH, Unclear::Sign),
            ("Total - 12", ENGLISH, Unclear::Sign),
        ] {
            assert_eq!(read(text, notation), Err(why), "{text}");
        }
    }

    #[test]
    fn any_text_is_read_or_refused() {
        let pieces = ["1", "200", ",", ".", " ", "’", "−", "€", "k", "(", "\u{202f}", "é"];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..7)).map(|_| random.choice(pieces).unwrap()).collect();
            let Ok(number) = read(&text, random.choice([None, ENGLISH, FRENCH]).unwrap()) else { continue };
            let digits =
                |text: &str| text.replace(|sign: char| !sign.is_ascii_digit(), "").trim_start_matches('0').to_owned();
            assert!(number.digits.parse::<f64>().is_ok() && digits(&number.digits) == digits(&text), "{text}");
        }
    }
}

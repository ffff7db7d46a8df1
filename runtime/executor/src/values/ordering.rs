//! Whether some texts stand in order: as dates if all are, as numbers if all are, and otherwise as words.

use std::cmp::Ordering;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::strtime;
use jiff::tz::TimeZone;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use yam_driver::Notation;
use yam_formats::number;
use yam_formats::plan::step::Order;

use super::page_numbers;

/// The last two can both fit, and then they must agree.
const DATE_FORMATS: [&str; 9] =
    ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%m/%d/%Y", "%d/%m/%Y"];
const TIME_FORMATS: [&str; 5] = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"];

#[derive(Debug, PartialEq)]
pub(crate) enum Sorting {
    InOrder,
    /// The text at this place should come after the next.
    BrokenAt(usize),
    /// With the end of a sentence that says why.
    Unclear(&'static str),
}

fn by<Key>(keys: &[Key], order: Order, compare: impl Fn(&Key, &Key) -> Ordering) -> Sorting {
    let wrong = if order == Order::Ascending { Ordering::Greater } else { Ordering::Less };
    keys.windows(2).position(|pair| compare(&pair[0], &pair[1]) == wrong).map_or(Sorting::InOrder, Sorting::BrokenAt)
}

pub(crate) fn sorting(texts: &[&str], order: Order, notation: Option<Notation>) -> Sorting {
    let as_quantities = |texts: &[&str]| {
        as_dates(texts, order).or_else(|| as_times(texts, order)).or_else(|| as_numbers(texts, order, notation))
    };
    if let Some(sorting) = as_quantities(texts) {
        return sorting;
    }
    // `100`, `20`, `N/A` is in order as words, which is the very fault that the check is there to find.
    let quantities: Vec<&str> = texts.iter().copied().filter(is_a_quantity).collect();
    match as_words(texts, order) {
        Sorting::InOrder
            if quantities.len() > 1 && as_quantities(&quantities).is_some_and(|it| it != Sorting::InOrder) =>
        {
            Sorting::Unclear("mixes numbers and words, and is in order only as text")
        }
        sorting => sorting,
    }
}

fn is_a_quantity(text: &&str) -> bool {
    text.trim_start_matches(|sign: char| !sign.is_alphanumeric()).starts_with(char::is_numeric)
}

fn as_times(texts: &[&str], order: Order) -> Option<Sorting> {
    let time = |text: &&str| TIME_FORMATS.iter().find_map(|it| strtime::parse(it.trim(), text).ok()?.to_time().ok());
    Some(by(&texts.iter().map(time).collect::<Option<Vec<_>>>()?, order, Ord::cmp))
}

fn as_dates(texts: &[&str], order: Order) -> Option<Sorting> {
    let in_iso = |text: &&str| {
        let instant = text.parse::<Timestamp>().map(|instant| TimeZone::UTC.to_datetime(instant));
        if text.contains('-') { instant.or_else(|_| text.parse::<DateTime>()).ok() } else { None }
    };
    let in_format = |format: &str, text: &str| {
        let text = text.replace(", ", " ").replace(" at ", " ");
        TIME_FORMATS.iter().find_map(|time| strtime::parse(format!("{format}{time}"), &text).ok()?.to_datetime().ok())
    };
    let of_formats = DATE_FORMATS.iter().map(|format| texts.iter().map(|text| in_format(format, text)).collect());
    let readings = [texts.iter().map(in_iso).collect::<Option<Vec<DateTime>>>()].into_iter().chain(of_formats);
    let mut sortings = readings.flatten().map(|dates| by(&dates, order, Ord::cmp));
    let first = sortings.next()?;
    let agrees = sortings.all(|other| (other == Sorting::InOrder) == (first == Sorting::InOrder));
    Some(if agrees { first } else { Sorting::Unclear("has dates whose day and month could be either way round") })
}

fn as_numbers(texts: &[&str], order: Order, notation: Option<Notation>) -> Option<Sorting> {
    let readings: Vec<_> = texts.iter().map(|text| page_numbers::read(text, notation)).collect();
    let units = texts.iter().zip(&readings).map(|(text, reading)| {
        let place = &reading.as_ref().ok()?.place;
        let unit: String = text[..place.start].chars().chain(text[place.end..].chars()).collect();
        Some(unit.replace(['-', '−', '+', ' '], "").trim_end_matches('s').to_owned())
    });
    if units.collect::<Option<Vec<_>>>().is_some_and(|units| units.iter().all(|unit| *unit == units[0])) {
        let numbers: Vec<String> = readings.into_iter().flatten().map(|reading| reading.digits).collect();
        return Some(by(&numbers, order, |a, b| number::compare(a, b).unwrap_or(Ordering::Equal)));
    }
    // Neither as numbers nor as words is `900 KB` before `1 MB`.
    let is_a_code =
        readings.contains(&Err(page_numbers::Unclear::Several)) && !texts.iter().any(|text| text.contains([' ', ':']));
    (texts.iter().all(is_a_quantity) && !is_a_code)
        .then_some(Sorting::Unclear("has numbers in different units, or ones that can be read in two ways"))
}

/// Sets case and accents aside. `item 2` may stand before `item 10` or after it, since applications differ.
fn as_words(texts: &[&str], order: Order) -> Sorting {
    let folded = |text: &&str| text.nfd().filter(|sign| !is_combining_mark(*sign)).collect::<String>().to_lowercase();
    let words: Vec<String> = texts.iter().map(folded).collect();
    match by(&words, order, Ord::cmp) {
        Sorting::InOrder => Sorting::InOrder,
        _ => by(&words, order, |a, b| natord::compare(a, b)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ascending(texts: &str) -> Sorting {
        sorting(&texts.split(" | ").collect::<Vec<_>>(), Order::Ascending, Some(Notation { decimal: '.', group: ',' }))
    }

    #[test]
    fn dates_numbers_and_words_each_have_their_own_order() {
        for texts in [
            "-$3 | $9.50 | $1,200",
            "1 star | 9 stars | 10 stars",
            "Dec 31, 2030 | Feb 1, 2031 9:05 AM | Feb 1, 2031 1:00 PM",
            "31.12.2030 | 01.02.2031",
            "2030-12-31 | 2031-02-01T10:00",
            "12/31/2030 | 01/02/2031",
            "9:00 AM | 1:00 PM",
            "2031-01-01 9:00 AM | 2031-01-01 1:00 PM",
            "$3 | $20 | $100 | Free",
            "apple | Banana | Éclair | fig",
            "item 2 | item 10 | other",
            "1.2.9 | 1.2.10",
        ] {
            assert_eq!(ascending(texts), Sorting::InOrder, "{texts}");
            let reversed: Vec<_> = texts.split(" | ").collect::<Vec<_>>().into_iter().rev().collect();
            let is_either_way = texts.starts_with("1.2");
            assert!(is_either_way || ascending(&reversed.join(" | ")) == Sorting::BrokenAt(0), "{texts}");
        }
        assert_eq!(ascending("10 | 9"), Sorting::BrokenAt(0));
    }

    #[test]
    fn what_could_be_read_in_two_ways_is_unclear() {
        for texts in
            ["01/02/2031 | 02/01/2031", "1 MB | 900 KB", "2 days ago | 3 hours ago", "100 | 20 | N/A", "1h 5m | 2m 10s"]
        {
            assert!(matches!(ascending(texts), Sorting::Unclear(_)), "{texts}");
        }
    }
}

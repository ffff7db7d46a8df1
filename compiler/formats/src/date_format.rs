//! Date formats as people write them, such as `DD.MM.YYYY`.

use jiff::ZonedDateTime;

/// Each run of letters with its `strftime` directive. Both the `DD` and the `dd` tradition are taken.
#[rustfmt::skip]
const FIELDS: [(&str, &str); 18] = [
    ("YYYY", "%Y"), ("yyyy", "%Y"), ("YY", "%y"), ("yy", "%y"),
    ("MMMM", "%B"), ("MMM", "%b"), ("MM", "%m"), ("M", "%-m"),
    ("DD", "%d"), ("dd", "%d"), ("D", "%-d"), ("d", "%-d"), ("dddd", "%A"), ("ddd", "%a"),
    ("HH", "%H"), ("mm", "%M"), ("ss", "%S"), ("T", "T"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct DateFormat {
    pub written: String,
    directives: String,
}

impl DateFormat {
    pub fn parse(written: &str) -> Result<Self, String> {
        let mut directives = String::new();
        let mut rest = written;
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '[' => rest.find(']').ok_or("a `[` is not closed")? + 1,
                _ => rest.len() - rest.trim_start_matches(first).len(),
            };
            let (run, later) = rest.split_at(length);
            match FIELDS.iter().find(|(letters, _)| *letters == run) {
                Some((_, directive)) => directives += directive,
                None if first.is_ascii_alphabetic() => {
                    return Err(format!(
                        "`{run}` is no part of a date; use YYYY, MM and DD, and put words in [brackets]"
                    ));
                }
                None => directives += &run.trim_matches(['[', ']']).replace('%', "%%"),
            }
            rest = later;
        }
        if directives.contains("%M") && !directives.contains("%H") {
            return Err("`mm` is the minute; the month is `MM`".to_owned());
        }
        Ok(Self { written: written.to_owned(), directives })
    }

    pub fn format(&self, time: &ZonedDateTime) -> String {
        time.strftime(&self.directives).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_dates_and_refuses_what_it_would_get_wrong() {
        let time: ZonedDateTime = "2031-03-09T07:05:00[UTC]".parse().unwrap();
        let written = |format| DateFormat::parse(format).map(|format| format.format(&time));
        assert_eq!(written("DD.MM.YYYY").unwrap(), "09.03.2031");
        assert_eq!(written("dddd, MMM D [at] HH:mm, 100%").unwrap(), "Sunday, Mar 9 at 07:05, 100%");
        assert_eq!(written("yyyy年M月d日").unwrap(), "2031年3月9日");
        for format in ["dd.mm.yyyy", "DDD", "Do MMMM", "[open"] {
            assert!(written(format).is_err(), "{format}");
        }
    }
}

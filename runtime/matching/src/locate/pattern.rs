//! Page patterns: which addresses count as the page that an entry was recorded on.
//!
//! A recording turns the segments that will vary into wildcards. A replay never asks how a segment looks, because a
//! generated value looks like a code in one run and like a word in the next.

use percent_encoding::percent_decode_str;
use yam_formats::plan::phrase::slug;

/// Stands for a segment that was made from one of the run's values.
const VALUE: &str = ":value";
/// A shorter value is found inside a longer segment too often by chance.
const SHORTEST_VALUE_INSIDE_A_SEGMENT: usize = 4;

/// The origin, if there is one, and the segments of the path. A route after `#/` counts as path.
fn parts(url: &str) -> (&str, Vec<&str>) {
    let (address, fragment) = url.split_once('#').unwrap_or((url, ""));
    let address = address.split('?').next().unwrap_or_default();
    let path_start =
        address.find("://").map_or(0, |at| address[at + 3..].find('/').map_or(address.len(), |slash| at + 3 + slash));
    let (origin, path) = address.split_at(path_start);
    let mut segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    segments.pop_if(|last| *last == "index.html");
    if let Some(route) = fragment.strip_prefix('/').or(fragment.strip_prefix("!/")) {
        segments.push("#");
        segments.extend(route.split('?').next().unwrap_or_default().split('/').filter(|segment| !segment.is_empty()));
        segments.pop_if(|last| *last == "#");
    }
    (origin, segments)
}

/// A wildcard for a number, a UUID or a code, and otherwise the segment itself.
fn reduced(segment: &str) -> &str {
    let digits = segment.bytes().filter(u8::is_ascii_digit).count();
    let is_hex = |text: &str| text.bytes().all(|byte| byte.is_ascii_hexdigit());
    match segment {
        uuid if uuid.len() == 36 && uuid.split('-').count() == 5 && uuid.split('-').all(is_hex) => ":uuid",
        _ if digits == segment.len() || (segment.len() >= 24 && is_hex(segment)) => ":id",
        code if !code.contains(['.', '%'])
            && (digits >= 4 || crate::features::stable::is_generated(code) && digits > 0) =>
        {
            ":id"
        }
        other => other,
    }
}

fn is_wildcard(segment: &str) -> bool {
    matches!(reduced(segment), VALUE | ":id" | ":uuid")
}

/// Whether the segment is one of the values, as `mira-lund` is, or holds one, as `12-mira-lund.pdf` does.
fn is_made_from(segment: &str, values: &[String]) -> bool {
    let words = slug(&percent_decode_str(segment).decode_utf8_lossy());
    let holds = |value: &String| {
        let value = slug(value);
        if value.len() < SHORTEST_VALUE_INSIDE_A_SEGMENT {
            return value == words;
        }
        format!("-{words}-").contains(&format!("-{value}-"))
    };
    !words.is_empty() && values.iter().any(holds)
}

/// The pattern of a page. A segment made from one of the run's `values` becomes `:value`, so that the entry
/// applies with other inputs too.
pub fn of(url: &str, keep_origin: bool, values: &[String]) -> String {
    let (origin, segments) = parts(url);
    let mut general = Vec::new();
    for (index, segment) in segments.iter().enumerate() {
        // A user called `admin` must not turn `/admin/` into a wildcard.
        let may_be_a_section = index == 0 && segment.chars().all(char::is_alphabetic);
        general.push(if !may_be_a_section && is_made_from(segment, values) { VALUE } else { reduced(segment) });
    }
    format!("{}/{}", if keep_origin { origin } else { "" }, general.join("/"))
}

/// Each segment of the pattern beside the address's, or `None` when their origins or lengths differ.
fn side_by_side<'a>(pattern: &'a str, url: &'a str) -> Option<Vec<(&'a str, &'a str)>> {
    let (wanted_origin, wanted) = parts(pattern);
    let (origin, segments) = parts(url);
    let has_shape = wanted.len() == segments.len() && (wanted_origin.is_empty() || wanted_origin == origin);
    has_shape.then(|| wanted.into_iter().zip(segments).collect())
}

/// Whether recording this address could have given the pattern. A recording makes a new entry where none has.
pub fn describes(pattern: &str, url: &str) -> bool {
    side_by_side(pattern, url).is_some_and(|pairs| {
        pairs.into_iter().all(|(wanted, segment)| wanted == VALUE || reduced(wanted) == reduced(segment))
    })
}

/// Whether the address has each of the pattern's fixed segments, with anything in place of its wildcards.
pub fn fits(pattern: &str, url: &str) -> bool {
    side_by_side(pattern, url)
        .is_some_and(|pairs| pairs.into_iter().all(|(wanted, segment)| is_wildcard(wanted) || wanted == segment))
}

/// How far a page is from a pattern. The least is the best, and the fields count in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Distance {
    /// Fixed segments in whose place the address has something that no value of the run explains.
    strange: usize,
    /// Fixed segments in whose place it has one of the run's values.
    replaced: usize,
    wildcards: usize,
    /// `:value` where the address has no value of the run, or `:id` where it has one.
    of_another_kind: usize,
}

/// The page that a replay is on.
pub struct Address<'a> {
    pub url: &'a str,
    /// The run's inputs and captures.
    pub values: &'a [String],
    /// The patterns of all the project's entries.
    pub recorded: &'a [String],
}

impl Address<'_> {
    /// `None` if an entry with this pattern is for another page. One segment may differ, as `/posts/hello` does from
    /// `/posts/goodbye`, unless a recording has seen that very segment there.
    pub fn distance_from(&self, pattern: &str) -> Option<Distance> {
        let pairs = side_by_side(pattern, self.url)?;
        let mut distance = Distance::default();
        for (index, (wanted, segment)) in pairs.iter().copied().enumerate() {
            if wanted == segment && !is_wildcard(wanted) {
                continue;
            }
            let is_value = is_made_from(segment, self.values);
            if !is_value && wanted != VALUE && self.was_recorded_with_segment(index) {
                return None;
            }
            if is_wildcard(wanted) {
                distance.wildcards += 1;
                distance.of_another_kind += usize::from(is_value != (wanted == VALUE));
            } else if is_value {
                distance.replaced += 1;
            } else {
                distance.strange += 1;
            }
        }
        let most_strange = usize::from(pairs.len() > 1);
        (distance.strange <= most_strange).then_some(distance)
    }

    /// Whether some entry is for this page with this segment spelt out, as one for `/users/new` is.
    fn was_recorded_with_segment(&self, index: usize) -> bool {
        let spells_it_out = |pattern: &str| parts(pattern).1.get(index).is_some_and(|segment| !is_wildcard(segment));
        self.recorded.iter().any(|pattern| spells_it_out(pattern) && fits(pattern, self.url))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn serves(pattern: &str, url: &str, values: &[&str], recorded: &[&str]) -> bool {
        let values: Vec<String> = values.iter().map(ToString::to_string).collect();
        let recorded: Vec<String> = recorded.iter().map(|pattern| (*pattern).to_owned()).collect();
        Address { url, values: &values, recorded: &recorded }.distance_from(pattern).is_some()
    }

    #[test]
    fn patterns_leave_out_what_varies() {
        let pattern = |url| of(url, false, &["Mira Lund".to_owned(), "admin".to_owned()]);
        assert_eq!(pattern("http://a.test/admin/user/12/change/?x=1#top"), "/admin/user/:id/change");
        assert_eq!(pattern("http://a.test/guests/mira-lund/BK-20417"), "/guests/:value/:id");
        assert_eq!(pattern("http://a.test/files/7-mira-lund.pdf"), "/files/:value");
        assert_eq!(pattern("http://a.test/index.html#/step2?x"), "/#/step2");
        assert_eq!(of("http://a.test:81", true, &[]), "http://a.test:81/");
    }

    #[test]
    fn patterns_apply_to_their_own_pages() {
        assert!(describes("/guests/:value/:id", "https://b.test/guests/ola/7/"));
        assert!(describes("/#/step2", "http://a.test/#/step2") && !describes("/#/step2", "http://a.test/#/step3"));
        assert!(!describes("http://a.test/", "http://b.test/"));
        assert!(serves("/posts/hello", "http://a.test/posts/bye", &[], &[]));
        assert!(!serves("/login", "http://a.test/pay", &[], &[]));
    }

    #[test]
    fn a_page_that_a_recording_knows_by_name_borrows_no_entry() {
        for pattern in ["/users/:id", "/users/ann"] {
            assert!(!serves(pattern, "http://a.test/users/new", &[], &["/users/new"]), "{pattern}");
        }
    }

    #[test]
    fn how_generated_values_look_never_decides_the_page() {
        let mut random = fastrand::Rng::with_seed(13);
        let mut generated = |prefix: &str| {
            let letters = random.choice([&b"abcdef"[..], b"0123456789", b"0123456789abcdef"]).unwrap();
            let tail: String = (0..6).map(|_| char::from(*random.choice(letters).unwrap())).collect();
            format!("{prefix}{tail}")
        };
        for _ in 0..2000 {
            // The run makes up the owner and the repository, and the server makes up the last segment.
            let [recording, another_story, replay] = [(); 3].map(|()| {
                let values = [generated(""), generated("qa-")];
                (format!("http://a.test/{}/{}/commit/{}", values[0], values[1], generated("")), values)
            });
            let patterns = [&recording, &another_story].map(|(url, values)| of(url, false, values));
            let page = Address { url: &replay.0, values: &replay.1, recorded: &patterns };
            assert!(page.distance_from(&patterns[0]).is_some(), "{} on {}", patterns[0], replay.0);
        }
    }
}

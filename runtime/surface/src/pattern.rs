//! Page patterns: which addresses count as the page that an entry was recorded on.

use percent_encoding::percent_decode_str;
use yam_formats::phrase::slug;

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

fn reduced(segment: &str) -> &str {
    let digits = segment.bytes().filter(u8::is_ascii_digit).count();
    let is_hex = |text: &str| text.bytes().all(|byte| byte.is_ascii_hexdigit());
    match segment {
        uuid if uuid.len() == 36 && uuid.split('-').count() == 5 && uuid.split('-').all(is_hex) => ":uuid",
        _ if digits == segment.len() || (segment.len() >= 24 && is_hex(segment)) => ":id",
        code if !code.contains(['.', '%']) && (digits >= 4 || crate::stable::is_generated(code) && digits > 0) => ":id",
        other => other,
    }
}

/// The pattern of a page. A segment made from one of the run's `values` becomes `:value`, so that the entry
/// applies with other inputs too.
pub fn of(url: &str, keep_origin: bool, values: &[String]) -> String {
    let (origin, segments) = parts(url);
    let last_fixed = segments.iter().take(1).count();
    let general = segments.iter().enumerate().map(|(index, segment)| {
        let plain = slug(&percent_decode_str(segment).decode_utf8_lossy());
        // A user called `admin` must not turn `/admin/` into a wildcard.
        let is_value = index >= last_fixed && !plain.is_empty() && values.iter().any(|value| slug(value) == plain);
        if is_value && reduced(segment) == *segment { ":value" } else { reduced(segment) }
    });
    format!("{}/{}", if keep_origin { origin } else { "" }, general.collect::<Vec<_>>().join("/"))
}

/// In how many segments the address departs from the pattern, or `None` when its shape differs.
fn distance(pattern: &str, url: &str) -> Option<(usize, usize)> {
    let ((wanted_origin, wanted), (origin, segments)) = (parts(pattern), parts(url));
    let fits = |(wanted, segment): &(&&str, &&str)| **wanted == ":value" || reduced(wanted) == reduced(segment);
    let has_shape = wanted.len() == segments.len() && (wanted_origin.is_empty() || wanted_origin == origin);
    has_shape.then(|| (wanted.iter().zip(&segments).filter(|pair| !fits(pair)).count(), segments.len()))
}

pub fn applies(pattern: &str, url: &str) -> bool {
    distance(pattern, url).is_some_and(|(differing, _)| differing == 0)
}

/// Whether the address is like the pattern but for one segment, as `/posts/hello` is like `/posts/goodbye`.
pub fn is_sibling(pattern: &str, url: &str) -> bool {
    distance(pattern, url).is_some_and(|(differing, length)| differing == 1 && length > 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_leave_out_what_varies() {
        let pattern = |url| of(url, false, &["Mira Lund".to_owned(), "admin".to_owned()]);
        assert_eq!(pattern("http://a.test/admin/user/12/change/?x=1#top"), "/admin/user/:id/change");
        assert_eq!(pattern("http://a.test/guests/mira-lund/BK-20417"), "/guests/:value/:id");
        assert_eq!(pattern("http://a.test/index.html#/step2?x"), "/#/step2");
        assert_eq!(of("http://a.test:81", true, &[]), "http://a.test:81/");
    }

    #[test]
    fn patterns_apply_to_their_own_pages() {
        assert!(applies("/guests/:value/:id", "https://b.test/guests/ola/7/"));
        assert!(applies("/#/step2", "http://a.test/#/step2") && !applies("/#/step2", "http://a.test/#/step3"));
        assert!(!applies("http://a.test/", "http://b.test/"));
        assert!(is_sibling("/posts/hello", "http://a.test/posts/bye") && !is_sibling("/login", "http://a.test/pay"));
    }
}

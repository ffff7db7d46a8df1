//! Finds the name that someone probably meant.

/// The known name closest to `written`, if one is close enough to be a slip. Longer names may differ more.
pub fn nearest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let written = folded(written);
    let length = written.chars().count();
    let allowed = (length / 3).clamp(usize::from(length > 1), 4);
    known
        .into_iter()
        .map(|name| (folded(name), name))
        .filter(|(other, _)| other.chars().count().abs_diff(length) <= allowed)
        .map(|(other, name)| (strsim::osa_distance(&written, &other), name))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, name)| name)
}

/// Whether `meant` is so near that nobody need be asked: one slip away, with the same digits, and well ahead of
/// the other known names.
pub fn is_plain_slip<'a>(written: &str, meant: &str, known: impl IntoIterator<Item = &'a str>) -> bool {
    let digits = |name: &str| name.replace(|c: char| !c.is_ascii_digit(), "");
    let distance = |name: &str| strsim::osa_distance(&crate::letters(written), &crate::letters(name));
    let own = distance(meant);
    own <= 1
        && digits(written) == digits(meant)
        && known.into_iter().all(|other| other == meant || distance(other) > own + 1)
}

fn folded(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], "")
}

/// The name with each character that looks like a space or like nothing spelt out, as in `Sign<U+00A0>in`.
pub fn revealed(name: &str) -> String {
    let reveal = |sign: char| {
        let is_unseen = matches!(sign, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}');
        if is_unseen || (sign.is_whitespace() && sign != ' ') {
            format!("<U+{:04X}>", u32::from(sign))
        } else {
            sign.into()
        }
    };
    name.chars().map(reveal).collect()
}

/// `` `a`, `b` or `c` ``, cut short when there are many.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>, conjunction: &str) -> String {
    const SHOWN: usize = 16;
    let mut names = names.into_iter();
    let mut shown: Vec<String> = names.by_ref().take(SHOWN).map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 => {}
        more => shown.push(format!("{more} more")),
    }
    joined(shown, conjunction)
}

/// `a, b or c`.
pub fn joined(mut items: Vec<String>, conjunction: &str) -> String {
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} {conjunction} {last}", items.join(", ")),
        only => only.unwrap_or_default(),
    }
}

/// "did you mean `x`?", or the known names after `intro`.
pub fn hint<'a>(written: &str, known: impl IntoIterator<Item = &'a str> + Clone, intro: &str) -> Option<String> {
    match nearest(written, known.clone()) {
        Some(name) => Some(format!("did you mean `{}`?", revealed(name))),
        None => known.clone().into_iter().next().map(|_| format!("{intro} {}", listed(known, "and"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_slips_but_not_other_words() {
        let known = ["baseUrl", "storageState", "serve"];
        assert_eq!(nearest("base_url", known), Some("baseUrl"));
        assert_eq!(nearest("sevre", known), Some("serve"));
        assert_eq!(nearest("port", known), None);
    }
}

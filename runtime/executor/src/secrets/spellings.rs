//! The ways in which an application may write a secret that it was given.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

pub(crate) const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// What `encodeURIComponent` encodes.
const COMPONENT: &AsciiSet = &UNRESERVED.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')');
/// The shortest secret that is also found in another case. A shorter one would too often match something else.
pub(super) const SHORTEST_RECASED: usize = 6;
/// The shortest secret that is also found in base64. A shorter one gives a few letters that any text may have.
const SHORTEST_IN_BASE64: usize = 4;

/// The spellings that a checkpoint can name. It names them by their place, so new ones go last.
pub(crate) fn numbered(secret: &str) -> Vec<String> {
    let in_json = in_json(secret);
    let in_query = url::Url::parse("http://host/").map(|mut url| {
        url.set_query(Some(secret));
        url.query().unwrap_or(secret).to_owned()
    });
    let in_ascii_json = in_json.encode_utf16().map(|unit| match u8::try_from(unit) {
        Ok(ascii @ ..128) => char::from(ascii).to_string(),
        _ => format!("\\u{unit:04x}"),
    });
    let mut all = vec![
        secret.to_owned(),
        yam_formats::collapsed(secret),
        in_json.clone(),
        yam_formats::plan::value::escaped(&in_json),
        if secret.len() < SHORTEST_RECASED { secret.to_owned() } else { secret.to_uppercase() },
        in_ascii_json.collect(),
        in_query.unwrap_or_else(|_| secret.to_owned()),
        utf8_percent_encode(secret, COMPONENT).to_string(),
        utf8_percent_encode(secret, UNRESERVED).to_string(),
        url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
    ];
    all.extend(in_base64(secret));
    all
}

/// The secret's escaped spellings. Decoding finds most without these, but not those of a secret that looks escaped
/// itself, as `a\\%41` does.
pub(super) fn escaped(secret: &str) -> [String; 3] {
    let in_address = utf8_percent_encode(secret, UNRESERVED).to_string();
    [in_json(secret), in_address, html_escape::encode_safe(secret).into_owned()]
}

/// As a page's text has a code that is shown with a box for each sign.
pub(super) fn in_boxes(secret: &str) -> Option<String> {
    const LENGTHS: std::ops::RangeInclusive<usize> = 4..=12;
    LENGTHS.contains(&secret.chars().count()).then(|| secret.chars().map(String::from).collect::<Vec<_>>().join(" "))
}

fn in_json(secret: &str) -> String {
    let quoted = serde_json::Value::from(secret).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// The secret in base64 at each alignment. The base64 of any text that holds the secret holds one of these.
pub(super) fn in_base64(secret: &str) -> Vec<String> {
    if secret.len() < SHORTEST_IN_BASE64 {
        return Vec::new();
    }
    let in_address = utf8_percent_encode(secret, COMPONENT).to_string();
    let mut sources = vec![secret.as_bytes().to_vec(), in_json(secret).into_bytes(), in_address.into_bytes()];
    // A browser's `btoa` encodes Latin-1.
    sources.extend(secret.chars().map(|character| u8::try_from(character).ok()).collect::<Option<Vec<u8>>>());
    let mut all = Vec::new();
    for bytes in sources {
        for offset in 0..3 {
            let shifted = [&[0; 2][..offset], &bytes].concat();
            // A character holds six bits. Those at the ends also hold bits of what stands around the secret.
            let own = (offset * 8).div_ceil(6)..shifted.len() * 8 / 6;
            for alphabet in [STANDARD_NO_PAD, URL_SAFE_NO_PAD] {
                all.push(alphabet.encode(&shifted)[own.clone()].to_owned());
            }
        }
    }
    all
}

/// The secret as a page lays out a card number or a key: in groups of four, or line by line.
pub(super) fn laid_out(secret: &str) -> Vec<String> {
    const SHORTEST: usize = 12;
    if secret.len() >= SHORTEST && secret.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        let groups: Vec<_> = secret.as_bytes().chunks(4).map(String::from_utf8_lossy).collect();
        return vec![groups.join(" "), groups.join("-")];
    }
    secret.lines().map(str::trim).filter(|line| line.len() >= SHORTEST).map(str::to_owned).collect()
}

/// The secret as a file's name or a slug has it, with other punctuation. A long code between its signs gives much of it
/// away, so that counts alone.
pub(super) fn with_other_signs(secret: &str) -> Vec<String> {
    const SHORTEST: usize = 8;
    let is_code = |piece: &&str| piece.chars().skip(1).any(|it| it.is_numeric() || it.is_uppercase());
    let codes = secret.split(|sign: char| !sign.is_alphanumeric()).filter(is_code).map(str::to_owned);
    let in_file_name = secret.replace(|sign| r#"/\:*?"<>|~"#.contains(sign), "_");
    let mut all: Vec<String> = codes.chain([in_file_name, yam_formats::plan::phrase::slug(secret)]).collect();
    all.retain(|spelling| spelling.len() >= SHORTEST && !is_ordinary_word(spelling));
    all
}

/// The prefixes of the secret that are long enough to give it away. An address has none, since it starts as many others
/// do.
pub(super) fn telling_beginnings(secret: &str) -> Vec<&str> {
    const SHORTEST: usize = 8;
    const MOST: usize = 64;
    if secret.contains("://") {
        return Vec::new();
    }
    let all = secret.char_indices().skip(SHORTEST).map(|(end, _)| &secret[..end]);
    all.filter(|beginning| !is_ordinary_word(beginning)).take(MOST).collect()
}

/// Whether the secret is a word that a page or a flow may have anyway, such as `admin` or `Welcome`.
pub(super) fn is_ordinary_word(secret: &str) -> bool {
    let mut letters = secret.bytes();
    secret.len() <= 10
        && letters.next().is_some_and(|first| first.is_ascii_alphabetic())
        && letters.all(|letter| letter.is_ascii_lowercase())
}

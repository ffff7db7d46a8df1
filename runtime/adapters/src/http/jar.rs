//! Cookies by a browser's rules, except that all loopback names are one host.

use std::collections::BTreeMap;

use cookie_store::{CookieDomain, CookieExpiration, CookieStore, RawCookie};
use url::Url;
use yam_driver::is_loopback;
use yam_formats::Time;
use yam_formats::run::storage::Cookie;

#[derive(Default)]
pub(crate) struct Jar(CookieStore);

fn filed_under(url: &Url) -> Url {
    let mut filed = url.clone();
    if is_loopback(url) {
        let _ = filed.set_host(Some("localhost"));
    }
    filed
}

impl Jar {
    pub(crate) fn of(cookies: &[Cookie]) -> Self {
        let mut jar = Self::default();
        for cookie in cookies {
            let mut line = format!("{}={}; Path={}", cookie.name, cookie.value, cookie.path);
            if cookie.domain.starts_with('.') {
                line += &format!("; Domain={}", cookie.domain);
            }
            if cookie.expires > 0.0 {
                line += &format!("; Max-Age={}", (cookie.expires as i64 - Time::now().millis() / 1000).max(0));
            }
            line += if cookie.secure { "; Secure" } else { "" };
            line += if cookie.http_only { "; HttpOnly" } else { "" };
            if let Ok(url) = Url::parse(&format!("https://{}/", cookie.domain.trim_start_matches('.'))) {
                jar.set(&line, &url);
            }
        }
        jar
    }

    /// Stores a `Set-Cookie` line. Like a browser, it ignores a cookie that is malformed or for another site.
    pub(super) fn set(&mut self, line: &str, url: &Url) {
        let Ok(mut cookie) = RawCookie::parse(line) else { return };
        if is_loopback(url) {
            cookie.unset_domain();
        }
        let _ = self.0.insert_raw(&cookie, &filed_under(url));
    }

    pub(super) fn values_for(&self, url: &Url) -> BTreeMap<String, String> {
        let mut cookies = self.0.matches(&filed_under(url));
        // Of two cookies with one name, the one with the longer path wins.
        cookies.sort_by_key(|cookie| cookie.path.len());
        cookies.into_iter().map(|cookie| (cookie.name().to_owned(), cookie.value().to_owned())).collect()
    }

    pub(crate) fn cookies(&self) -> Vec<Cookie> {
        let saved = |cookie: &cookie_store::Cookie| Cookie {
            name: cookie.name().to_owned(),
            value: cookie.value().to_owned(),
            domain: match &cookie.domain {
                CookieDomain::Suffix(domain) => format!(".{domain}"),
                other => other.into(),
            },
            path: cookie.path.to_string(),
            expires: match cookie.expires {
                CookieExpiration::AtUtc(time) => time.unix_timestamp() as f64,
                CookieExpiration::SessionEnd => -1.0,
            },
            http_only: cookie.http_only().unwrap_or_default(),
            secure: cookie.secure().unwrap_or_default(),
            same_site: None,
            partition_key: None,
            has_cross_site_ancestor: None,
        };
        self.0.iter_unexpired().map(saved).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_jar_sends_the_same_cookies_to_the_same_places() {
        let url = |text| Url::parse(text).unwrap();
        let mut jar = Jar::default();
        for line in
            ["own=1", "wide=2; Domain=a.test; Max-Age=99", "deep=3; Path=/x", "safe=4; Secure", "b=5; Domain=b.test"]
        {
            jar.set(line, &url("https://www.a.test/"));
        }
        jar.set("near=6; Domain=127.0.0.1", &url("http://127.0.0.1:1/"));
        for jar in [&Jar::of(&jar.cookies()), &jar] {
            let names = |text| jar.values_for(&url(text)).into_keys().collect::<Vec<_>>().join(" ");
            assert_eq!(names("https://www.a.test/x/y"), "deep own safe wide");
            assert_eq!(names("http://www.a.test/"), "own wide");
            assert_eq!(names("https://api.a.test/"), "wide");
            assert_eq!(names("https://b.test/"), "");
            assert_eq!(names("http://localhost:2/"), "near");
        }
    }
}

//! One call of the Messages API, with the headers and the retries of Anthropic's own SDK.

use std::time::{Duration, SystemTime};

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, StatusCode, Url, redirect};
use serde_json::Value;
use yam_formats::config::data::Environment;
use yam_formats::{Exit, Problem, shortened};

const API_VERSION: &str = "2026-10-21";
const DEFAULT_BASE_URL: &str = "https://api.anthropic.com";
const MOST_RETRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// The longest pause before a retry. If the server asks for a longer one, the call fails.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_CALL: Duration = Duration::from_secs(120);
const SHORTEST_CREDENTIAL: usize = 6;
const LONGEST_ANSWER: usize = 4 << 20;

pub(super) struct Messages {
    client: Client,
    url: Url,
    credential: String,
    /// The headers of `ANTHROPIC_CUSTOM_HEADERS`, which replace Yam's own.
    custom_headers: HeaderMap,
}

/// Why a call gave no message, and how long to wait if another is worth a try.
struct Miss {
    why: String,
    pause: Option<Duration>,
}

impl Messages {
    pub(super) fn new(environment: &Environment) -> Result<Self, Problem> {
        let unusable = |message: &str, next: &str| Problem::new(Exit::MODEL_UNREACHABLE, "no-model", message, next);
        let set = |name: &str| environment.get(name).map(|value| value.trim()).filter(|value| !value.is_empty());
        let credential = set("ANTHROPIC_API_KEY").or(set("ANTHROPIC_AUTH_TOKEN"));
        let credential =
            credential.ok_or_else(|| unusable("there is no key for Anthropic's API", "set ANTHROPIC_API_KEY"))?;
        let base = set("ANTHROPIC_BASE_URL").unwrap_or(DEFAULT_BASE_URL).trim_end_matches('/');
        let url = Url::parse(&format!("{base}/v1/messages")).ok().filter(|url| url.scheme().starts_with("http"));
        let url = url.ok_or_else(|| unusable("ANTHROPIC_BASE_URL is not an address", "mend it, or unset it"))?;
        // A redirect would take the page, and perhaps the key, somewhere that nobody named.
        let builder = Client::builder().redirect(redirect::Policy::none()).timeout(LONGEST_CALL);
        let builder = if yam_driver::is_loopback(&url) { builder.no_proxy() } else { builder };
        let client = builder.user_agent(concat!("yam/", env!("CARGO_PKG_VERSION"))).build();
        let client = client.map_err(|error| unusable(&error.to_string(), "check the system's certificates"))?;
        let custom_headers = headers_in(set("ANTHROPIC_CUSTOM_HEADERS").unwrap_or_default()).ok_or_else(|| {
            unusable("ANTHROPIC_CUSTOM_HEADERS has a line that is no header", "write one `Name: value` on each line")
        })?;
        Ok(Self { client, url, credential: credential.to_owned(), custom_headers })
    }

    /// Takes the credentials out of a server's message, which may quote them. A custom header is often a proxy's
    /// credential.
    fn without_credentials(&self, text: &str) -> String {
        let custom = self.custom_headers.values().filter_map(|value| value.to_str().ok()?.rsplit(' ').next());
        let credentials = custom.filter(|value| value.len() >= SHORTEST_CREDENTIAL).chain([self.credential.as_str()]);
        credentials.fold(text.to_owned(), |text, credential| text.replace(credential, "«redacted»"))
    }

    pub(super) async fn create(&self, body: &Value) -> Result<Value, String> {
        let mut retries = 0;
        loop {
            match self.try_once(body, FIRST_PAUSE * 2u32.pow(retries)).await {
                Ok(message) => return Ok(message),
                Err(Miss { pause: Some(pause), .. }) if retries < MOST_RETRIES && pause <= LONGEST_PAUSE => {
                    tokio::time::sleep(pause).await;
                    retries += 1;
                }
                Err(Miss { why, .. }) => return Err(why),
            }
        }
    }

    async fn try_once(&self, body: &Value, usual_pause: Duration) -> Result<Value, Miss> {
        let host = self.url.origin().ascii_serialization();
        let lost = |error: reqwest::Error| Miss {
            pause: (!error.is_builder()).then_some(usual_pause),
            why: format!("{host} did not answer: {}", error.without_url()),
        };
        let request = self.client.post(self.url.clone()).bearer_auth(&self.credential);
        let request = request.header("anthropic-version", API_VERSION).headers(self.custom_headers.clone());
        let mut response = request.json(body).send().await.map_err(lost)?;
        let status = response.status();
        let pause = pause_for(status, response.headers(), usual_pause);
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(lost)?
            && bytes.len() < LONGEST_ANSWER
        {
            bytes.extend(chunk);
        }
        let answer: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if status == StatusCode::OK && answer["content"].is_array() {
            return Ok(answer);
        }
        let said = answer["error"]["message"].as_str().unwrap_or("no message");
        Err(Miss {
            why: format!("{host} answered {}: {}", status.as_u16(), shortened(&self.without_credentials(said), 300)),
            pause,
        })
    }
}

/// Reads headers, one `Name: value` on each line. As in the SDK, a line with no colon is ignored.
fn headers_in(text: &str) -> Option<HeaderMap> {
    let mut headers = HeaderMap::new();
    for (name, value) in text.lines().filter_map(|line| line.split_once(':')) {
        headers.insert(HeaderName::try_from(name.trim()).ok()?, HeaderValue::from_str(value.trim()).ok()?);
    }
    Some(headers)
}

/// How long to wait before another try, if one is worth it.
fn pause_for(status: StatusCode, headers: &HeaderMap, usual: Duration) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |name: &str, scale: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * scale).ok();
    let until_date = || httpdate::parse_http_date(header("retry-after")?).ok()?.duration_since(SystemTime::now()).ok();
    let is_passing = matches!(status.as_u16(), 408 | 409 | 429 | 500..);
    let asked = [seconds("retry-after-ms", 0.001), seconds("retry-after", 1.0), until_date()];
    let asked = asked.into_iter().flatten().find(|pause| !pause.is_zero());
    header("x-should-retry").map_or(is_passing, |advice| advice == "true").then(|| asked.unwrap_or(usual))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_may_be_asked_for_as_a_date() {
        let pause = |date: SystemTime| {
            let headers = headers_in(&format!("Retry-After: {}", httpdate::fmt_http_date(date))).unwrap();
            pause_for(StatusCode::TOO_MANY_REQUESTS, &headers, FIRST_PAUSE).unwrap()
        };
        let day = Duration::from_secs(86_400);
        assert!(pause(SystemTime::now() + day) > day / 2);
        assert_eq!(pause(SystemTime::now() - day), FIRST_PAUSE);
    }
}

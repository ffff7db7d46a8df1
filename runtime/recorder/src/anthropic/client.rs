//! One call of the Messages API, with the headers and the retries of Anthropic's own SDK.

use std::time::Duration;

use reqwest::{Client, Response, StatusCode, Url, redirect};
use serde_json::Value;
use yam_formats::data::Environment;
use yam_formats::{Exit, Problem, shortened};

const API_VERSION: &str = "2026-10-21";
const DEFAULT_BASE_URL: &str = "https://api.anthropic.com";
const MOST_RETRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A server that asks for a longer pause is given up on.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_CALL: Duration = Duration::from_secs(120);
const LONGEST_ANSWER: usize = 4 << 20;

pub(super) struct Messages {
    client: Client,
    url: Url,
    credential: String,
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
        let builder = if yam_surface::is_loopback(&url) { builder.no_proxy() } else { builder };
        let client = builder.user_agent(concat!("yam/", env!("CARGO_PKG_VERSION"))).build();
        let client = client.map_err(|error| unusable(&error.to_string(), "check the system's certificates"))?;
        Ok(Self { client, url, credential: credential.to_owned() })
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
                Err(Miss { why, .. }) => return Err(why.replace(&self.credential, "«redacted»")),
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
        let mut response = request.header("anthropic-version", API_VERSION).json(body).send().await.map_err(lost)?;
        let (status, pause, mut bytes) = (response.status(), pause_for(&response, usual_pause), Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(lost)?.filter(|_| bytes.len() < LONGEST_ANSWER) {
            bytes.extend(chunk);
        }
        let answer: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if status == StatusCode::OK && answer["content"].is_array() {
            return Ok(answer);
        }
        let said = answer["error"]["message"].as_str().unwrap_or("no message");
        Err(Miss { why: format!("{host} answered {}: {}", status.as_u16(), shortened(said, 300)), pause })
    }
}

fn pause_for(response: &Response, usual: Duration) -> Option<Duration> {
    let header = |name: &str| response.headers().get(name)?.to_str().ok();
    let seconds = |name: &str, scale: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * scale).ok();
    let is_passing = matches!(response.status().as_u16(), 408 | 409 | 429 | 500..);
    let asked = seconds("retry-after-ms", 0.001).or(seconds("retry-after", 1.0)).filter(|pause| !pause.is_zero());
    header("x-should-retry").map_or(is_passing, |advice| advice == "true").then(|| asked.unwrap_or(usual))
}

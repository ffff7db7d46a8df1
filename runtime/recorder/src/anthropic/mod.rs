//! Asks a model of Anthropic's, and only for what the local gateway refuses.

mod client;
mod question;

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use base64::Engine;
use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use yam_driver::{Fault, Surface};
use yam_executor::{Ask, ElementPicker, Pick, Project};
use yam_formats::bindings::Provenance;
use yam_formats::config::Record;
use yam_formats::config::data::Environment;
use yam_formats::disk::Keep;
use yam_formats::run::FailureClass;
use yam_formats::{Problem, canonical, disk, shortened};
use yam_matching::ground::{pointed_at, suits};

use self::client::Messages;
use self::question::Question;
use crate::Local;

const CACHE: &str = ".yam/model-cache";
const LEAST_CONFIDENCE: f64 = 0.5;
const MOST_TOKENS: u32 = 4096;

pub struct Anthropic {
    messages: Messages,
    settings: Record,
    cache: PathBuf,
    state: Mutex<CallHistory>,
}

#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub calls: usize,
    pub cache_hits: usize,
    pub tokens_in: u64,
    pub tokens_out: u64,
    pub was_unreachable: bool,
}

#[derive(Default)]
struct CallHistory {
    usage: Usage,
    /// The step and phrase that the model has just had no answer for.
    unanswered: Option<(String, String)>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ModelChoice {
    #[serde(rename = "ref")]
    reference: Option<String>,
    why: String,
    confidence: f64,
}

/// Whether the model has adaptive thinking, as those from 4.6 on do. Older ones refuse a request that asks for it,
/// while leaving it out suits every model.
fn thinks_adaptively(model: &str) -> bool {
    // In `claude-opus-4-20250514`, the long number is a date.
    let mut version = model.split('-').filter(|part| part.len() <= 2).filter_map(|part| part.parse::<u8>().ok());
    model.starts_with("claude-") && (version.next().unwrap_or(0), version.next().unwrap_or(0)) >= (4, 6)
}

impl Anthropic {
    pub fn new(project: &Project, environment: &Environment) -> Result<Self, Problem> {
        let mut settings = project.config.record.clone();
        // The original's `yam init` writes `model: none`, for "not chosen".
        if matches!(settings.model.trim(), "none" | "") {
            settings.model = Record::default().model;
        }
        let cache = project.root.join(CACHE);
        Ok(Self { messages: Messages::new(environment)?, settings, cache, state: Mutex::default() })
    }

    pub fn usage(&self) -> Usage {
        self.state().usage.clone()
    }

    fn state(&self) -> MutexGuard<'_, CallHistory> {
        self.state.lock()
    }

    /// The model's choice, from the cache or the API. The inner error says why a message holds no answer, which is
    /// neither cached nor asked again.
    async fn answer(&self, content: Value) -> Result<Result<(ModelChoice, Provenance), String>, Fault> {
        let mut body = json!({
            "model": self.settings.model,
            "max_tokens": MOST_TOKENS,
            "system": [{"type": "text", "text": question::INSTRUCTIONS, "cache_control": {"type": "ephemeral"}}],
            "output_config": {"format": {"type": "json_schema", "schema": question::answer_schema()}},
            "messages": [{"role": "user", "content": content}],
        });
        if thinks_adaptively(&self.settings.model) {
            body["thinking"] = json!({"type": "adaptive"});
        }
        let path = self.cache.join(canonical::hash(&body) + ".json");
        let free = Provenance::free(&self.settings.model, question::VERSION);
        if let Some(answer) = disk::read_text(&path).ok().and_then(|text| serde_json::from_str(&text).ok()) {
            self.state().usage.cache_hits += 1;
            return Ok(Ok((answer, free)));
        }
        let message = self.messages.create(&body).await.map_err(|why| {
            self.state().usage.was_unreachable = true;
            Fault::Failed(FailureClass::Infrastructure, format!("the model cannot be reached: {why}"))
        })?;
        let tokens = |kind: &str| message["usage"][kind].as_u64().unwrap_or_default();
        let tokens_in = tokens("input_tokens").saturating_add(tokens("cache_creation_input_tokens"));
        let tokens_out = tokens("output_tokens");
        let usage = &mut self.state().usage;
        usage.calls += 1;
        usage.tokens_in = usage.tokens_in.saturating_add(tokens_in);
        usage.tokens_out = usage.tokens_out.saturating_add(tokens_out);
        let blocks = message["content"].as_array().into_iter().flatten().filter(|block| block["type"] == "text");
        let text: String = blocks.filter_map(|block| block["text"].as_str()).collect();
        Ok(match (message["stop_reason"].as_str().unwrap_or_default(), serde_json::from_str::<ModelChoice>(&text)) {
            ("end_turn", Ok(answer)) => {
                // A failure to cache is ignored: it only means that the answer is paid for again.
                let _ = disk::replace(&path, canonical::file_text(&answer), Keep::Shared);
                Ok((
                    answer,
                    Provenance { tokens_in, tokens_out, cache_read: Some(tokens("cache_read_input_tokens")), ..free },
                ))
            }
            ("refusal", _) => Err("it declined to answer".to_owned()),
            (reason, _) => Err(format!("its answer cannot be read (it ended with `{}`)", shortened(reason, 40))),
        })
    }

    async fn consult(&self, ask: Ask<'_>, surface: &mut dyn Surface) -> Result<Result<Pick, String>, Fault> {
        let Question { text, nodes } = question::about(ask, self.settings.max_snapshot_tokens);
        let words = json!({"type": "text", "text": text});
        let mut answered = self.answer(json!([words])).await?;
        if self.settings.vision_fallback && answered.as_ref().is_ok_and(|(answer, _)| answer.reference.is_none()) {
            let data = base64::prelude::BASE64_STANDARD
                .encode(surface.screen()?.picture(None, &ask.secrets.spelled_out()).await?.bytes);
            let picture =
                json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}});
            answered = self.answer(json!([picture, words])).await?;
        }
        Ok(answered.and_then(|(ModelChoice { reference, why, confidence }, provenance)| {
            let why = shortened(&why, 200);
            let shown = |name: &String| nodes.get(name.strip_prefix('r')?.parse::<usize>().ok()?);
            let node = *shown(&reference.ok_or_else(|| format!("it found nothing: {why}"))?)
                .ok_or("it named an element that it was not shown")?;
            if confidence < LEAST_CONFIDENCE {
                Err(format!("it is not sure: {why}"))
            } else if !suits(ask.tree, node, ask.purpose) {
                Err("it named an element that this step cannot use".to_owned())
            } else {
                Ok(Pick::Element(
                    pointed_at(&ask.phrase.page(ask.tree), ask.phrase, ask.purpose, node),
                    provenance.into(),
                ))
            }
        }))
    }
}

#[async_trait]
impl ElementPicker for Anthropic {
    async fn pick(&self, ask: Ask<'_>, surface: &mut dyn Surface) -> Result<Pick, Fault> {
        let local = Local.pick(ask, surface).await?;
        let subject = Some((ask.step.to_owned(), ask.target.id.clone()));
        // A step looks again and again, so the model is asked once when it has waited, and once more at its end.
        let is_due = ask.has_waited && (ask.is_last || self.state().unanswered != subject);
        if matches!(local, Pick::Element(..)) || !is_due {
            return Ok(local);
        }
        let consulted = self.consult(ask, surface).await?;
        self.state().unanswered = if ask.is_last { None } else { subject };
        Ok(consulted.unwrap_or_else(|why| match local {
            Pick::Nothing(failure) => Pick::Nothing(failure.finding("the model", why)),
            Pick::Unsure(failure) => Pick::Unsure(failure.finding("the model", why)),
            other => other,
        }))
    }

    fn patience(&self) -> Duration {
        self.settings.decision_deadline_ms.duration()
    }
}

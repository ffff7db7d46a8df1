//! Finds out what can be driven.

use serde_json::{Value, json};
use yam_adapters::ADAPTERS;
use yam_driver::Capabilities;
use yam_formats::config::AdapterName;
use yam_formats::near;
use yam_operations::probe_adapters;

use crate::answer::{Answer, Code, Refusal};
use crate::commands::Targets;

pub(super) fn adapter_named(name: &str) -> Answer<(AdapterName, Capabilities)> {
    let choices = near::joined(ADAPTERS.iter().map(|(name, _)| name.to_string()).collect(), "or");
    let refusal = match AdapterName::parse(name).map(yam_adapters::named) {
        Some(Some(known)) => return Ok(known),
        Some(None) => {
            Refusal::refused(Code::AdapterUnavailable, format!("this Yam cannot drive `{name}`; use {choices}"))
        }
        None => Refusal::refused(Code::AdapterNotRegistered, format!("there is no adapter `{name}`; use {choices}")),
    };
    Err(refusal.with_details(json!({"adapter": name})))
}

/// The name of the first adapter that can do the job.
pub(super) fn usual_adapter(can_do_it: impl Fn(&Capabilities) -> bool) -> &'static str {
    ADAPTERS.iter().find(|(_, capabilities)| can_do_it(capabilities)).map_or("", |(name, _)| name.as_str())
}

pub(super) async fn list(Targets { url, adapter }: Targets) -> Answer {
    let only = adapter.as_deref().map(adapter_named).transpose()?;
    let mut targets = Vec::new();
    let mut adapters = Vec::new();
    for check in
        probe_adapters().await.into_iter().filter(|check| only.is_none_or(|(only, _)| only.as_str() == check.name))
    {
        let reason = check.fix.as_ref().map(|fix| format!("{}; {fix}", check.detail));
        adapters.push(json!({
            "adapter": check.name, "registered": true, "available": check.ok, "platform": ["linux", "darwin"],
            "probe": check.detail, "install": check.fix,
        }));
        let (_, can) = adapter_named(check.name)?;
        let kind = if can.is_browser { "browser" } else { can.kind };
        let id = url.as_ref().map_or(check.name.to_owned(), |url| format!("{}:{url}", check.name));
        if url.is_none() || !can.runs_a_program {
            targets.push(json!({
                "id": id, "name": check.name, "kind": kind, "adapter": check.name, "url": url, "ready": check.ok, "reason": reason,
            }));
        }
    }
    for fields in targets.iter_mut().chain(&mut adapters).filter_map(Value::as_object_mut) {
        fields.retain(|_, value| !value.is_null());
    }
    Ok(json!({"targets": targets, "adapters": adapters}))
}

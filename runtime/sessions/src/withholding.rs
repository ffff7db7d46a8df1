//! Takes secrets out of the lines of a trajectory.

use serde_json::{Value, json};
use yam_executor::{Redact, Secrets};
use yam_formats::trajectory::Line;

/// The arguments that give a call its structure. All others are values.
const STRUCTURE: [&str; 12] = [
    "/action",
    "/kind",
    "/name",
    "/predicate/kind",
    "/predicate/name",
    "/ref2",
    "/request/auth/kind",
    "/request/auth/username",
    "/request/method",
    "/request/name",
    "/root",
    "/subject",
];

/// Redacts the line of a call that has just ended. Its result, its steps and its elements were redacted as they were made.
pub(crate) fn withhold_secrets(line: &mut Line, secrets: &Secrets) {
    line.secret = longest_in(&line.args, &Secrets::of_process());
    let mut args = secrets.redacted(&line.args);
    for place in STRUCTURE {
        if let Some((redacted, written)) = args.pointer_mut(place).zip(line.args.pointer(place)) {
            redacted.clone_from(written);
        }
    }
    line.args = args;
    line.inputs.redact(secrets, &[]);
    line.unwritten.redact(secrets, &[]);
    line.dialogs.iter_mut().flat_map(|dialog| &mut dialog.text).for_each(|text| *text = secrets.text(text));
    if let Some(opening) = &mut line.opened {
        let texts = opening.url.iter_mut().chain(&mut opening.base_url).chain(&mut opening.command);
        texts.for_each(|text| *text = secrets.text(text));
    }
    line.intent.redact(secrets, &[]);
    line.error.redact(secrets, &[]);
    line.url = line.url.as_ref().map(|url| secrets.text(url));
}

/// Redacts a line of the file, new or old. A field loses only secrets that it cannot hold by chance, so a user name
/// that was typed before an equal password stays.
pub(crate) fn withhold_from_every_field(line: &mut Value, secrets: &Secrets) {
    if !line.is_object() {
        return;
    }
    let args = line["args"].clone();
    secrets.redact_names(line);
    if line["args"] != args
        && let Some(number) = longest_in(&args, secrets)
    {
        line["secret"] = number.into();
    }
    if let Some(intent) = line.get_mut("intent") {
        secrets.redact_message(intent, &[]);
    }
}

/// The number of the longest secret that the arguments hold.
fn longest_in(args: &Value, secrets: &Secrets) -> Option<usize> {
    let written = args.to_string();
    let known = secrets.plain().into_iter().map(|secret| json!(secret).to_string()).enumerate();
    let used = known.filter(|(_, quoted)| written.contains(&quoted[1..quoted.len() - 1]));
    used.max_by_key(|(_, quoted)| quoted.len()).map(|(number, _)| number)
}

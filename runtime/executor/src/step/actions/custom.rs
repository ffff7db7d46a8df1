//! Custom steps: their sentences one after another, or their command.

use std::io;
use std::process::{ExitStatus, Stdio};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Map, Value};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::time::timeout;
use yam_driver::Quiet;
use yam_formats::plan::Type;
use yam_formats::plan::custom::{Custom, Placeholder};
use yam_formats::plan::step::Step;
use yam_formats::run::{Failure, FailureClass};
use yam_formats::{number, shortened};
use yam_os::Watchdog;

use crate::Failed;
use crate::attempt::Memo;
use crate::attempt::failure_of;
use crate::step::perform::Done;
use crate::step::session::{LONGEST_WRITE, Session};
use crate::values::{convert, data_failure};

const MAX_OUTPUT_BYTES: u64 = 1 << 20;

impl Session {
    /// Performs a custom step. The future is boxed, because its sentences are steps too.
    pub(super) fn run_custom<'b>(
        &'b mut self,
        step: &'b Step,
        custom: &'b Custom,
        memo: &'b mut Memo,
    ) -> BoxFuture<'b, Result<Value, Failed>> {
        async move {
            let parameters = self.parameters(custom)?;
            match custom.body.command.split_first() {
                Some((program, arguments)) => self.run_command(step, (program, arguments), parameters, memo).await?,
                None => self.run_sentences(&custom.body.steps, memo).await?,
            }
            Ok(Value::Null)
        }
        .boxed()
    }

    async fn run_sentences(&mut self, steps: &[Step], whole: &mut Memo) -> Result<(), Failed> {
        for (index, step) in steps.iter().enumerate() {
            let mut memo = Memo::default();
            let outcome = self.guard_and_perform(steps, index, &mut memo).await;
            let outcome = self.hear_dialogs(step, &mut memo).and(outcome);
            self.keep_entries(&mut memo, outcome.is_ok());
            memo.notes.splice(..0, std::mem::take(&mut whole.notes));
            let is_healed = whole.is_healed || memo.is_healed;
            let captured = std::mem::take(&mut whole.captured);
            let is_delivered = whole.is_delivered || memo.is_delivered;
            *whole = Memo { is_healed, is_delivered, captured, is_announced: false, ..memo };
            let done = outcome.map_err(|failure| failure.finding("in its sentence", (index + 1).to_string()))?;
            if let Done::Passed(value) = done {
                self.keep_value(step, value, whole);
            }
        }
        Ok(())
    }

    /// The custom step's arguments, each converted to its type. A target is given as its phrase.
    fn parameters(&self, custom: &Custom) -> Result<Map<String, Value>, Failed> {
        let phrases = custom.targets.iter().map(|(name, target)| Ok((name.to_owned(), target.phrase.as_str().into())));
        let values = custom.params.iter().map(|(name, value)| {
            let value = self.values().value(value)?;
            let kind = match custom.body.kinds.get(name) {
                Some(Placeholder::Number) => Type::Number,
                Some(Placeholder::Boolean) => Type::Boolean,
                Some(Placeholder::String) => Type::String,
                _ => return Ok((name.to_owned(), value)),
            };
            let mistyped = |expected| data_failure(format!("`{name}` must be {expected}, but is {value}"));
            Ok((name.to_owned(), convert(&value, kind).map_err(mistyped)?))
        });
        phrases.chain(values).collect()
    }

    async fn run_command(
        &mut self,
        step: &Step,
        (program, arguments): (&String, &[String]),
        parameters: Map<String, Value>,
        memo: &mut Memo,
    ) -> Result<(), Failed> {
        let project = self.shared.project.clone();
        let failure = |what: String| Failure::new(FailureClass::Script, format!("`{program}` {what}"));
        self.surface().map_err(failure_of)?.settle(Quiet::Writes, LONGEST_WRITE).await;
        self.announce_action(step, memo).await?;
        let mut command = Command::new(yam_os::find_program(program, &project.root));
        command.args(arguments).current_dir(&project.root).env_clear().envs(&project.child_environment);
        command.envs(project.config.app.base_url.iter().map(|url| ("YAM_BASE_URL", url)));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let cannot_start = |error| failure(format!("could not start: {error}"));
        let watchdog = Watchdog::start().map_err(cannot_start)?;
        let mut child = watchdog.spawn_async(&mut command).map_err(cannot_start)?;
        memo.is_delivered = true;
        let limit = step.limit();
        let Ok(ended) = timeout(limit, converse(&mut child, Value::from(parameters).to_string())).await else {
            let message = format!("`{program}` did not end within {limit:?}, and was stopped");
            return Err(Failure::new(FailureClass::Timeout, message).next("give the custom step a longer `timeoutMs`"));
        };
        let (status, stdout, stderr) = ended.map_err(|error| failure(error.to_string()))?;
        // A command that has ended may have started a server for the later steps.
        watchdog.dismiss();
        let quoted = |text: &str| shortened(&self.shared.secrets.text(text.trim()), 300);
        if !status.success() {
            let last = stderr.lines().rfind(|line| !line.trim().is_empty());
            return Err(last.into_iter().fold(failure(format!("failed ({status})")), |failure, line| {
                failure.finding("it said", quoted(line))
            }));
        }
        let captures: Map<String, Value> = number::parse_json(if stdout.trim().is_empty() { "{}" } else { &stdout })
            .and_then(serde_json::from_value)
            .map_err(|_| {
                failure("must print one JSON object of captures, or nothing".to_owned())
                    .finding("it printed", quoted(&stdout))
            })?;
        captures.into_iter().for_each(|(name, value)| self.keep_capture(&name, value, memo));
        Ok(())
    }
}

async fn converse(child: &mut Child, input: String) -> io::Result<(ExitStatus, String, String)> {
    let stdin = child.stdin.take();
    let stdout = child.stdout.take();
    let stderr = child.stderr.take();
    let tell = async {
        // A command need not read its parameters.
        if let Some(mut stdin) = stdin {
            let _ = stdin.write_all(format!("{input}\n").as_bytes()).await;
        }
        Ok(())
    };
    let (status, stdout, stderr, ()) = tokio::try_join!(child.wait(), bounded(stdout), bounded(stderr), tell)?;
    Ok((status, stdout, stderr))
}

async fn bounded(stream: Option<impl AsyncRead + Unpin>) -> io::Result<String> {
    let mut bytes = Vec::new();
    stream.ok_or(io::ErrorKind::BrokenPipe)?.take(MAX_OUTPUT_BYTES + 1).read_to_end(&mut bytes).await?;
    if bytes.len() as u64 > MAX_OUTPUT_BYTES {
        Err(io::Error::other(format!("printed more than {} MB, and was stopped", MAX_OUTPUT_BYTES >> 20)))
    } else {
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

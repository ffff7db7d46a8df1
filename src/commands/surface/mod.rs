//! `yam surface`: each command is one call to the background process that holds the sessions.

mod arguments;

use std::path::Path;

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use yam_formats::{Exit, Problem};
use yam_operations::{SessionOptions, environment, find_root};
use yam_sessions::{Caller, Recording, Refusal, Reply, Setup, Tool, broker};

use super::Ending;
use super::replay::supervise;
use crate::arguments::{Surface, SurfaceCommand};
use crate::render::{self, Terminal, err};

pub(super) fn run(terminal: Terminal, Surface { command, session, intent, holder }: Surface) -> Ending {
    let stop = CancellationToken::new();
    let copy_to = if let SurfaceCommand::Screenshot { path, .. } = &command { path.clone() } else { None };
    let mut options = SessionOptions::default();
    let call = match command {
        SurfaceCommand::Broker => {
            return Ok(supervise(broker::serve(stop.clone()), &stop, || true).map(|()| Exit::SUCCESS)?);
        }
        SurfaceCommand::Stop => return stop_all(terminal),
        other => arguments::of(other, &mut options),
    };
    let (tool, mut arguments) = match call {
        Ok(call) => call,
        Err(refusal) => return Ok(show(terminal, Tool::Act, &refusal.into())),
    };
    if !matches!(tool, Tool::Connect | Tool::Targets | Tool::Sessions) {
        arguments["session"] = json!(session);
        arguments["intent"] = json!(intent);
    }
    let caller = Caller { name: holder, setup: setup(&options).into() };
    let mut reply = supervise(async { Ok(broker::call(caller, tool, arguments, stop.clone()).await) }, &stop, || true)?;
    if let (Some(path), Some(result)) = (copy_to, &mut reply.envelope.result) {
        std::fs::copy(result["path"].as_str().unwrap_or_default(), &path)
            .map_err(|error| Problem::cannot_write(&path, &error))?;
        result["path"] = Value::from(path.to_string_lossy());
    }
    Ok(show(terminal, tool, &reply))
}

fn setup(options: &SessionOptions) -> Setup {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let root = find_root(&here);
    Setup {
        has_project: root.is_some(),
        folder: root.unwrap_or(here),
        recording: Recording::PerSession,
        ..Setup::of(options, environment())
    }
}

fn show(terminal: Terminal, tool: Tool, reply: &Reply) -> Exit {
    if !terminal.answered(&reply.envelope) {
        render::surface_reply(tool, reply);
    }
    reply.envelope.error.as_ref().map_or(Exit::SUCCESS, |error| error.code.exit())
}

fn stop_all(terminal: Terminal) -> Ending {
    let stopped: Result<bool, Refusal> =
        supervise(async { Ok(broker::stop().await) }, &CancellationToken::new(), || false)?;
    match stopped {
        Ok(was_running) if terminal.answered(&json!({"stopped": was_running})) => {}
        Ok(true) => err("Stopped."),
        Ok(false) => err("Nothing was running."),
        Err(refusal) => return Ok(show(terminal, Tool::Close, &refusal.into())),
    }
    Ok(Exit::SUCCESS)
}

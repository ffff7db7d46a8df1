//! Opens a session.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use url::Url;
use yam_driver::is_loopback;
use yam_executor::{Project, Secrets, Session, contained};
use yam_formats::calls;
use yam_formats::trajectory::{Opening, WITHHELD};
use yam_operations::{SessionOptions, Workspace};

use super::Hub;
use super::shared::Lent;
use super::targets::{adapter_named, usual_adapter};
use crate::answer::{Answer, Code, Refusal, Reply, new_id};
use crate::caller::{Caller, Recording, Setup};
use crate::commands::Connect;
use crate::live::{Call, Live, Recorder};
use crate::session::{Handle, Hold};

const MOST_SESSIONS: usize = 32;

/// The id by which all Yam processes know the browser at this address. The address must be on this machine.
fn target_id(attach: &str) -> Answer<String> {
    let port = Url::parse(attach).ok().filter(is_loopback).and_then(|url| url.port_or_known_default());
    let elsewhere = || {
        Refusal::refused(Code::PermissionRequired, "`attach` must be a loopback address, such as http://127.0.0.1:9222")
    };
    port.map(|port| format!("attach:loopback:{port}")).ok_or_else(elsewhere)
}

impl Hub {
    pub(super) async fn connect(
        self: &Arc<Self>,
        given: Value,
        caller: Caller,
        stop: CancellationToken,
    ) -> Answer<Reply> {
        let secrets = Secrets::default().marked(WITHHELD);
        secrets.add_credentials(&given);
        let asked: Connect = calls::parse(given)?;
        if [&asked.url, &asked.app, &asked.attach].into_iter().flatten().count() > 1 {
            return Err(Refusal::invalid("give only one of `url`, `app` and `attach`"));
        }
        if self.tasks.len() >= MOST_SESSIONS {
            return Err(Refusal::invalid(format!("{MOST_SESSIONS} sessions are open; close one first")));
        }
        asked.url.iter().try_for_each(|url| caller.setup.permit_address(url))?;
        let (reply, replied) = oneshot::channel();
        let call = Call { caller, stop, closing: self.ending.child_token() };
        self.tasks.spawn_on(self.clone().run_session(asked, call, secrets, reply), &self.runtime);
        replied.await.map_err(|_| Refusal::failed(Code::ConnectFailed, "the session ended as it opened"))
    }

    /// A session's whole life, as one task.
    async fn run_session(self: Arc<Self>, asked: Connect, call: Call, secrets: Secrets, reply: oneshot::Sender<Reply>) {
        let clock = Instant::now();
        let id = new_id("s");
        let (mut live, adapter, hold) = match call.unless_stopped(self.open(&id, &asked, &call.caller, &secrets)).await
        {
            Ok(opened) => opened,
            Err(refusal) => return drop(reply.send(Reply::of(Err(refusal), clock.elapsed(), &secrets))),
        };
        match call.unless_stopped(live.begin(&call)).await {
            Ok(mut answer) => {
                let (handle, jobs) = Handle::new(id.clone(), &call, &live, hold);
                self.open.lock().insert(id.clone(), handle.clone());
                answer.extend(handle.capabilities().as_object().cloned().unwrap_or_default());
                answer.insert("sessionId".to_owned(), json!(id));
                // Nobody could ever use a session whose caller has gone before it learnt the id.
                if reply.send(Reply::of(Ok(answer.into()), clock.elapsed(), &secrets)).is_ok()
                    && !call.stop.is_cancelled()
                {
                    handle.serve(&mut live, jobs, self.idle_limit).await;
                }
                call.closing.cancel();
                live.close().await;
                adapter.give_back().await;
                handle.has_ended();
            }
            Err(refusal) => {
                live.close().await;
                adapter.give_back().await;
                let _ = reply.send(Reply::of(Err(refusal), clock.elapsed(), &secrets));
            }
        }
    }

    async fn open(
        &self,
        id: &str,
        asked: &Connect,
        caller: &Caller,
        secrets: &Secrets,
    ) -> Answer<(Live, Arc<Lent>, Hold)> {
        let setup = &caller.setup;
        let mut project = configured(asked, setup)?;
        secrets.add_project(&project);
        let hold = Hold::on(asked.attach.as_deref().map(target_id).transpose()?);
        hold.ensure_free_for(&caller.name)?;
        let adapter = self.shared.adapter(&project)?;
        let (started, provided) =
            tokio::join!(adapter.0.start(), self.shared.provide(&mut project, asked.url.as_deref()));
        started.and(provided)?;

        let can = adapter.0.capabilities();
        let app = &mut project.config.app;
        let base_url = app.base_url.clone();
        let is_already_somewhere = can.runs_a_program || asked.attach.is_some();
        let url = if is_already_somewhere { None } else { first_address(asked.url.as_deref(), base_url.as_deref())? };
        app.base_url = url.clone().or(base_url.clone());
        let command = if can.runs_a_program {
            app.process_name.iter().chain(&app.launch.args).cloned().collect()
        } else {
            Vec::new()
        };
        let opening = Opening { adapter: project.config.adapter, url, base_url, command };

        let (trajectory, folder) = places(id, &project, setup)?;
        let recorder = Recorder::new(id, opening, trajectory.map(|path| self.shared.trajectory(&path)));
        let session = Session::open(project, &*adapter.0, &setup.environment, secrets.clone(), &folder).await;
        let session = session.map_err(|failure| Refusal::failed(Code::ConnectFailed, failure.message))?;
        Ok((Live::new(session, can, recorder, folder), adapter, hold))
    }
}

fn first_address(asked: Option<&str>, base_url: Option<&str>) -> Answer<Option<String>> {
    let Some(asked) = asked else { return Ok(base_url.map(str::to_owned)) };
    let base = base_url.and_then(|base| Url::parse(base).ok());
    let url = Url::options().base_url(base.as_ref()).parse(asked);
    url.map(|url| Some(url.into())).map_err(|why| Refusal::invalid(format!("{asked} is not an address: {why}")))
}

/// The session's trajectory file, and the folder for its screenshots and downloads.
fn places(id: &str, project: &Project, setup: &Setup) -> Answer<(Option<PathBuf>, PathBuf)> {
    let trajectory = match &setup.recording {
        Recording::File(path) => Some(path.clone()),
        Recording::PerSession if setup.has_project => {
            Some(project.root.join(&project.config.run.output_dir).join(id).join("trajectory.jsonl"))
        }
        Recording::PerSession | Recording::Nowhere => None,
    };
    let folder = match trajectory.as_ref().and_then(|path| path.parent()) {
        Some(folder) => folder.to_owned(),
        None => yam_os::files::users_own_folder()
            .map_err(|error| Refusal::failed(Code::ConnectFailed, error.to_string()))?,
    };
    Ok((trajectory, folder))
}

/// The project's configuration, with the arguments of the call laid over it as far as they are allowed.
fn configured(asked: &Connect, setup: &Setup) -> Answer<Project> {
    let mut project = match setup.has_project {
        true => Workspace::open_in(&setup.folder, setup.environment.clone())?.project_without_flows(),
        false => Project { root: setup.folder.clone(), ..Project::default() },
    };
    project.child_environment.clone_from(&setup.child_environment);
    let config = &mut project.config;
    let options = SessionOptions {
        base_url: setup.base_url.clone(),
        endpoint: setup.endpoint.clone(),
        storage_state: setup.storage_state.clone(),
        headed: asked.headed || setup.headed,
        browser: asked.browser.or(setup.browser),
        ..SessionOptions::default()
    };
    options.apply_in(config, &setup.environment)?;
    let implied = match asked {
        Connect { app: Some(_), .. } => usual_adapter(|can| can.runs_a_program),
        Connect { url: None, attach: None, .. } => config.adapter.as_str(),
        _ if yam_adapters::named(config.adapter).is_some_and(|(_, can)| can.is_browser) => config.adapter.as_str(),
        _ => usual_adapter(|can| can.is_browser),
    };
    let (adapter, can) = adapter_named(asked.adapter.as_deref().unwrap_or(implied))?;
    config.adapter = adapter;
    // The browser that was asked for may have another adapter.
    config.adapter = yam_adapters::configured(config).map_or(adapter, |(name, _)| name);
    if let Some(address) = &asked.attach {
        yam_adapters::attach_to(config, address);
    }
    let app = &mut config.app;
    match (can.runs_a_program, &asked.app) {
        (true, Some(program)) => {
            let launch = &asked.launch;
            if let Some(name) = launch.env.keys().find(|name| name.starts_with("LD_") || name.starts_with("DYLD_")) {
                let message = format!("{name} would load code other than the allowed program");
                return Err(Refusal::refused(Code::PermissionRequired, message));
            }
            app.process_name = Some(setup.permit_program(program)?.to_string_lossy().into_owned());
            if let (Some(folder), Some(root)) = (&launch.path, setup.permits().and_then(|permits| permits.root)) {
                contained(&root, folder)?;
            }
            app.launch = serde_json::from_value(json!(launch)).map_err(|error| Refusal::invalid(error.to_string()))?;
        }
        (true, None) if app.process_name.is_none() && app.launch.path.is_none() => {
            return Err(Refusal::invalid("name the program in `app`"));
        }
        (_, None) => {}
        (_, Some(_)) => return Err(Refusal::invalid("`app` is a terminal program, for the adapter `process`")),
    }
    Ok(project)
}

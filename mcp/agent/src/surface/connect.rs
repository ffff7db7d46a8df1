//! Finding out what can be driven, and opening a session.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;
use yam_adapters::ADAPTERS;
use yam_driver::Capabilities;
use yam_executor::{Project, Session};
use yam_formats::config::{AdapterName, Launch};
use yam_formats::near;
use yam_formats::trajectory::Opening;
use yam_operations::{Application, SessionOptions, contained, contained_environment, probe_adapters};

use super::hold::Hold;
use super::session::{AgentSession, SessionState};
use crate::envelope::{Refusal, ToolResult, arguments};
use crate::options::target_id;
use crate::server::{Caller, Server};

const MOST_SESSIONS: usize = 32;

#[derive(Deserialize)]
struct Connect {
    url: Option<String>,
    app: Option<String>,
    attach: Option<String>,
    adapter: Option<String>,
    #[serde(default)]
    headed: bool,
    #[serde(default)]
    launch: Launch,
}

fn adapter_named(name: &str) -> Result<(AdapterName, Capabilities), Refusal> {
    let choices = near::joined(ADAPTERS.iter().map(|(name, _)| name.to_string()).collect(), "or");
    let refusal = match AdapterName::parse(name).map(yam_adapters::named) {
        Some(Some(known)) => return Ok(known),
        Some(None) => Refusal::refused("ADAPTER_UNAVAILABLE", format!("this Yam cannot drive `{name}`; use {choices}")),
        None => Refusal::refused("ADAPTER_NOT_REGISTERED", format!("there is no adapter `{name}`; use {choices}")),
    };
    Err(refusal.with_details(json!({"adapter": name})))
}

/// The name of the first adapter that can do the job.
fn usual_adapter(can_do_it: impl Fn(&Capabilities) -> bool) -> &'static str {
    ADAPTERS.iter().find(|(_, capabilities)| can_do_it(capabilities)).map_or("", |(name, _)| name.as_str())
}

pub(super) async fn targets(given: Value) -> ToolResult {
    let Connect { url, adapter, .. } = arguments(given)?;
    let only = adapter.as_deref().map(adapter_named).transpose()?;
    let mut targets = Vec::new();
    let mut adapters = Vec::new();
    for check in
        probe_adapters().await.into_iter().filter(|check| only.is_none_or(|(only, _)| only.as_str() == check.name))
    {
        let reason = check.fix.as_ref().map(|fix| format!("{}; {fix}", check.detail));
        adapters.push(json!({"adapter": check.name, "registered": true, "available": check.ok, "platform": ["linux", "darwin"], "probe": check.detail, "install": check.fix}));
        let (_, can) = adapter_named(check.name)?;
        let kind = if can.is_browser { "browser" } else { can.kind };
        let id = url.as_ref().map_or(check.name.to_owned(), |url| format!("{}:{url}", check.name));
        if url.is_none() || !can.runs_a_program {
            targets.push(json!({"id": id, "name": check.name, "kind": kind, "adapter": check.name, "url": url, "ready": check.ok, "reason": reason}));
        }
    }
    for fields in targets.iter_mut().chain(&mut adapters).filter_map(Value::as_object_mut) {
        fields.retain(|_, value| !value.is_null());
    }
    Ok(json!({"targets": targets, "adapters": adapters}))
}

impl Server {
    pub(super) async fn connect(&self, given: Value, caller: &Caller) -> ToolResult {
        self.secrets.add_credentials(&given);
        let asked: Connect = arguments(given)?;
        if [&asked.url, &asked.app, &asked.attach].into_iter().flatten().count() > 1 {
            return Err(Refusal::invalid("give only one of `url`, `app` and `attach`"));
        }
        if self.open_sessions().len() >= MOST_SESSIONS {
            return Err(Refusal::invalid(format!("{MOST_SESSIONS} sessions are open; call surface_close on one")));
        }
        self.options.check_url(&json!(asked.url))?;
        let mut project = self.setting(&asked)?;
        let target = match &project.config.app.attach.cdp_url {
            Some(address) if asked.attach.is_some() => Some(target_id(address)?),
            _ => None,
        };
        let hold = Hold::on(target.as_deref());
        hold.ensure_free()?;

        let adapter = yam_operations::adapter_for(&project)?;
        let (started, provided) = tokio::join!(adapter.start(), self.provide(&mut project, asked.url.as_deref()));
        started.and(provided)?;
        let app = &mut project.config.app;
        let base_url = app.base_url.clone();
        let kind = project.config.adapter;
        let base = base_url.as_deref().and_then(|base| Url::parse(base).ok());
        let url = asked.url.as_ref().map(|url| {
            Url::options()
                .base_url(base.as_ref())
                .parse(url)
                .map_err(|why| Refusal::invalid(format!("{url} is not an address: {why}")))
        });
        let can = adapter.capabilities();
        let mut url = url.transpose()?.map(String::from).or(base_url.clone());
        let mut command = Vec::new();
        if can.runs_a_program {
            command.extend(app.process_name.iter().chain(&app.launch.args).map(|word| self.secrets.text(word)));
        }
        if can.runs_a_program || asked.attach.is_some() {
            url = None;
        }
        app.base_url = url.clone().or(base_url.clone());

        let session = Session::open(project, &*adapter, self.secrets.clone(), &self.folder())
            .await
            .map_err(|failure| Refusal::failed("CONNECT_FAILED", failure.message))?;
        let mut state = SessionState::new(session, adapter);
        if let Some(url) = &url
            && can.is_browser
        {
            // A page that answers with an error is still a page to look at.
            let opened =
                state.say(&format!("Go to {}", yam_formats::plan::value::ValueRef::literal(url)), &[], caller).await;
            opened.map(drop).or_else(|refusal| {
                if refusal.is_error_page { Ok(()) } else { Err(Refusal::failed("CONNECT_FAILED", refusal.message)) }
            })?;
        }
        let shown = |url: String| self.secrets.text(&url);
        let opening = Opening { adapter: kind, url: url.map(shown), base_url: base_url.map(shown), command };
        let session = Arc::new(AgentSession::new(state, opening, target, hold));
        self.sessions.lock().insert(session.id.clone(), session.clone());
        let mut answer = session.capabilities();
        answer["sessionId"] = session.id.as_str().into();
        Ok(answer)
    }

    /// The project's configuration, with the arguments of the call laid over it as far as they are allowed.
    fn setting(&self, asked: &Connect) -> Result<Project, Refusal> {
        let mut project = match self.workspace() {
            Ok(workspace) => workspace.project_with(Arc::default()),
            Err(_) => Project { root: self.root.clone(), ..Project::default() },
        };
        project.bindings.clear();
        project.allowances = Some(self.options.allowances);
        project.child_environment = contained_environment(&self.options.pass_env);
        SessionOptions { headed: asked.headed || self.options.session.headed, ..self.options.session.clone() }
            .apply(&mut project.config)?;
        self.secrets.add_project(&project);
        let config = &mut project.config;
        let implied = match asked {
            Connect { app: Some(_), .. } => usual_adapter(|can| can.runs_a_program),
            Connect { url: None, attach: None, .. } => config.adapter.as_str(),
            _ => usual_adapter(|can| can.is_browser),
        };
        let (adapter, can) = adapter_named(asked.adapter.as_deref().unwrap_or(implied))?;
        config.adapter = adapter;
        config.app.attach.cdp_url = asked.attach.clone().or(config.app.attach.cdp_url.take());
        match (can.runs_a_program, &asked.app) {
            (true, Some(program)) => {
                if let Some(name) =
                    asked.launch.env.keys().find(|name| ["LD_", "DYLD_"].iter().any(|start| name.starts_with(start)))
                {
                    return Err(Refusal::refused(
                        "PERMISSION_REQUIRED",
                        format!("{name} would load code other than the allowed program"),
                    ));
                }
                config.app.process_name =
                    Some(self.options.check_program(program, &self.root)?.to_string_lossy().into_owned());
                config.app.launch = asked.launch.clone();
                if self.workspace.is_some()
                    && let Some(folder) = &asked.launch.path
                {
                    contained(&self.root, folder)?;
                }
            }
            (true, None) if config.app.process_name.is_none() && config.app.launch.path.is_none() => {
                return Err(Refusal::invalid("name the program in `app`"));
            }
            (_, None) => {}
            (_, Some(_)) => return Err(Refusal::invalid("`app` is a terminal program, for the adapter `process`")),
        }
        Ok(project)
    }

    /// Serves or starts the project's application, unless the session is for some other address.
    async fn provide(&self, project: &mut Project, url: Option<&str>) -> Result<(), yam_formats::Problem> {
        let origin = |url: &str| Url::parse(url).ok().map(|url| url.origin());
        let app = &mut project.config.app;
        let mut running = self.application.lock().await;
        let is_elsewhere =
            url.and_then(origin).is_some_and(|wanted| app.base_url.as_deref().and_then(origin) != Some(wanted));
        if running.is_none() && !is_elsewhere && (app.serve.is_some() || !app.start.is_empty()) {
            *running =
                Some((Application::start(&project.root, app, &project.child_environment).await?, app.base_url.clone()));
        }
        if app.serve.is_some()
            && let Some((_, address)) = running.as_ref()
        {
            app.base_url.clone_from(address);
        }
        Ok(())
    }
}

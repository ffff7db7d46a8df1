//! Finds out what a tab is still busy with: from the browser's events, and from the hooks in its frames and workers.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::dom_debugger::GetEventListenersParams;
use chromiumoxide::cdp::js_protocol::runtime::{EvaluateParams, RemoteObjectId};
use futures_util::future::join_all;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::time::{Instant, timeout};
use yam_driver::{Activity, Cause, Fault, Incident, Result, Setup, Task, TaskKind};

use crate::chromium::protocol::world::{Navigation, Request, World, is_same_site};
use crate::chromium::script::{Evaluated, stale_if_lost};
use crate::chromium::session::BrowserSession;

const HOOKS: &str = "globalThis[Symbol.for('yam')]";
/// A worker that takes longer to answer is in the middle of its work.
const WORKER_ANSWER: Duration = Duration::from_millis(200);

/// A frame's own world, or a worker.
#[derive(PartialEq)]
struct Realm {
    session: String,
    /// A worker has only one.
    context: Option<String>,
    url: String,
}

/// What the hooks in one realm say.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Report {
    tasks: Vec<OpenTask>,
    is_settling: bool,
    requests_sent: u64,
    uses_workers: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OpenTask {
    kind: OpenKind,
    cause: Cause,
    age_ms: f64,
    method: Option<String>,
    url: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum OpenKind {
    Request,
    Frame,
    Timer,
    Message,
    Worker,
}

impl Realm {
    fn call(&self, method: &str, argument: bool) -> EvaluateParams {
        EvaluateParams {
            unique_context_id: self.context.clone(),
            await_promise: Some(true),
            return_by_value: Some(true),
            ..EvaluateParams::new(format!("{HOOKS}?.{method}({argument})"))
        }
    }
}

impl OpenTask {
    fn into_task(self, page: &str, realm: &str) -> Task {
        let url = self.url.unwrap_or_default();
        let kind = match self.kind {
            OpenKind::Request => TaskKind::Request,
            OpenKind::Frame => TaskKind::Document,
            OpenKind::Timer => TaskKind::Timer,
            OpenKind::Message | OpenKind::Worker => TaskKind::Message,
        };
        Task {
            kind,
            cause: self.cause,
            age: Duration::try_from_secs_f64(self.age_ms / 1000.0).unwrap_or_default(),
            is_foreign: !is_same_site(page, &url) && !is_same_site(realm, &url),
            name: self.method.map_or_else(|| url.clone(), |method| format!("{method} {url}")),
        }
    }
}

impl BrowserSession {
    fn page_url(&self, world: &World) -> String {
        world.frames.get(self.tab_id()).map(|frame| frame.url.clone()).unwrap_or_default()
    }

    /// The site's own frames, and the one that the session is in. Another site's may be an advertisement.
    fn frame_realms(&self, world: &World) -> Vec<Realm> {
        let page = self.page_url(world);
        let realm = |id: String| {
            let frame = world.frames.get(&id)?;
            let counts = id == self.frame_id() || is_same_site(&page, &frame.url);
            let context = Some(frame.context.clone()?.0);
            counts.then(|| Realm { session: frame.session.clone(), context, url: frame.url.clone() })
        };
        world.frames_of(self.tab_id()).into_iter().filter_map(realm).collect()
    }

    fn worker_realms(&self, world: &World) -> Vec<Realm> {
        let is_own = |session: &&String| world.tab_of.get(*session).is_some_and(|tab| tab == self.tab_id());
        let realm = |session: &String| Realm { session: session.clone(), context: None, url: self.page_url(world) };
        world.workers.iter().filter(is_own).map(realm).collect()
    }

    /// Tells the hooks that whatever starts from now on is a new action's, if it `is_input`.
    pub(crate) fn announce_action(&self, is_input: bool) {
        for realm in self.world.look(|world| [self.frame_realms(world), self.worker_realms(world)]).iter().flatten() {
            self.connection.tell(&realm.session, realm.call("beginAction", is_input));
        }
    }

    /// A realm that has just gone is taken to be settling, since another may be coming in its place.
    async fn report_of(&self, realm: &Realm, must_draw: bool) -> Result<Report> {
        let answer = self.connection.ask_for::<Evaluated, _>(&realm.session, realm.call("report", must_draw)).await;
        match answer.map_err(stale_if_lost) {
            Ok(answer) => Ok(serde_json::from_value(answer.result.value).unwrap_or_default()),
            Err(Fault::Stale) => Ok(Report { is_settling: true, ..Report::default() }),
            Err(fault) => Err(fault),
        }
    }

    pub(crate) async fn current_activity(&mut self) -> Result<Activity> {
        if let Some(load) = self.world.look(|world| self.page_load(world)) {
            return Ok(Activity { tasks: vec![load], ..Activity::default() });
        }
        self.tab_session()?;
        let (page, frames, loads_ended) =
            self.world.look(|world| (self.page_url(world), self.frame_realms(world), world.loads_ended));
        let must_draw = std::mem::replace(&mut self.loads_drawn, loads_ended) != loads_ended;
        let reports = join_all(frames.iter().map(|realm| self.report_of(realm, must_draw))).await;

        let mut activity = Activity { requests_sent: loads_ended, ..Activity::default() };
        let mut uses_workers = false;
        let mut unanswered_worker = None;
        for (realm, report) in frames.iter().zip(reports) {
            let report = report?;
            uses_workers |= report.uses_workers;
            let to_worker = report.tasks.iter().find(|task| task.kind == OpenKind::Worker);
            unanswered_worker = unanswered_worker.or(to_worker.map(|task| task.cause));
            add(&mut activity, report, &page, &realm.url);
        }
        if uses_workers {
            self.add_workers(&mut activity, unanswered_worker).await?;
        }
        self.world.look(|world| {
            activity.tasks.extend(self.loading(world));
            // A frame that came while the others were being asked has not been asked itself.
            let has_new_frames = self.frame_realms(world) != frames;
            activity.is_settling |= world.loads_ended != loads_ended || has_new_frames || self.is_frame_arriving(world);
        });
        activity.is_settling |= self.is_navigating();
        Ok(activity)
    }

    /// `unanswered` is the cause of a message that no worker has answered. Without one, a busy worker may be one of
    /// those that wait for work in a loop.
    async fn add_workers(&self, activity: &mut Activity, unanswered: Option<Cause>) -> Result<()> {
        let workers = self.world.look(|world| self.worker_realms(world));
        let reports = join_all(workers.iter().map(|realm| timeout(WORKER_ANSWER, self.report_of(realm, false)))).await;
        for (realm, report) in workers.iter().zip(reports) {
            match report {
                Ok(report) => add(activity, report?, &realm.url, &realm.url),
                Err(_) => activity.tasks.push(Task {
                    kind: TaskKind::Worker,
                    cause: unanswered.unwrap_or(Cause::Earlier),
                    age: self.last_action.0.elapsed(),
                    is_foreign: false,
                    name: "a worker's job".to_owned(),
                }),
            }
        }
        Ok(())
    }

    /// The tab's own next page, which no realm can be asked about.
    fn page_load(&self, world: &World) -> Option<Task> {
        self.live_tab_session(world).ok()?;
        let frame = world.frames.get(self.tab_id()).filter(|frame| frame.is_navigating())?;
        let name = match &frame.navigation {
            Navigation::Started(url) => url.clone(),
            _ => "the next page".to_owned(),
        };
        let age = self.last_action.0.elapsed();
        Some(Task { kind: TaskKind::Document, cause: Cause::LastAction, age, is_foreign: false, name })
    }

    /// The scripts, style sheets and frames that the tab has asked for since the last input.
    fn loading(&self, world: &World) -> Vec<Task> {
        let page = self.page_url(world);
        let has_had_input = world.frames.get(self.tab_id()).is_some_and(|frame| frame.has_had_input);
        let task = |request: &Request| {
            let kind = match request.kind.as_str() {
                "Script" | "Stylesheet" if !request.starts_a_worker => TaskKind::Script,
                "Document" => TaskKind::Document,
                _ => return None,
            };
            let frame = world.frames.get(&request.frame)?;
            let is_in_tab = self.is_in_tab(world, &request.frame);
            let is_in_own_frame = request.frame == self.frame_id() || is_same_site(&page, &frame.url);
            if !is_in_tab || !is_in_own_frame || (has_had_input && request.sent_at < self.last_input_began) {
                return None;
            }
            Some(Task {
                kind,
                cause: if has_had_input { Cause::LastAction } else { Cause::Load },
                age: request.sent_at.elapsed(),
                is_foreign: !is_same_site(&page, &request.url),
                name: request.url.clone(),
            })
        };
        world.requests.values().filter_map(task).collect()
    }

    /// Whether one of the site's frames is between its request and its new document, where neither would tell of it.
    fn is_frame_arriving(&self, world: &World) -> bool {
        let page = self.page_url(world);
        world.frames.iter().any(|(id, frame)| {
            matches!(&frame.navigation, Navigation::Started(url) if is_same_site(&page, url))
                && self.is_in_tab(world, id)
                && !world.requests.values().any(|request| request.frame == *id && request.kind == "Document")
        })
    }

    fn is_in_tab(&self, world: &World, frame: &str) -> bool {
        let parent = |id: &&str| world.frames.get(*id)?.parent.as_deref();
        std::iter::successors(Some(frame), parent).take(world.frames.len()).any(|id| id == self.tab_id())
    }

    pub(crate) fn scripts_on_their_way(&self) -> Vec<Task> {
        self.world.look(|world| {
            if world.frames.get(self.frame_id()).is_none_or(|frame| frame.has_had_input) {
                return Vec::new();
            }
            self.loading(world).into_iter().filter(|task| task.kind == TaskKind::Script).collect()
        })
    }

    /// After input has been delivered. `documents` are those that it was aimed at, which may have gone since.
    pub(crate) fn note_input(&mut self, began: Instant, documents: &[(String, String)]) {
        self.last_input_began = began;
        self.world.change(|world| {
            for (id, loader) in documents {
                if let Some(frame) = world.frames.get_mut(id).filter(|frame| frame.loader == *loader) {
                    frame.has_had_input = true;
                }
            }
        });
    }

    pub(crate) async fn current_setup(&self) -> Result<Setup> {
        #[derive(Deserialize)]
        struct Listeners {
            listeners: Vec<IgnoredAny>,
        }
        let frame = self.arrived(self.frame_id()).await?;
        let unique_context_id = Some(frame.context.clone().ok_or(Fault::Stale)?.0);
        let document = EvaluateParams { unique_context_id, ..EvaluateParams::new("document") };
        let document: Evaluated = self.connection.ask_for(&frame.session, document).await.map_err(stale_if_lost)?;
        let object = RemoteObjectId::new(document.result.object_id.ok_or(Fault::Stale)?);
        let all = GetEventListenersParams { depth: Some(-1), ..GetEventListenersParams::new(object) };
        let found: Listeners = self.connection.ask_for(&frame.session, all).await.map_err(stale_if_lost)?;
        Ok(Setup { late_scripts: frame.late_scripts, listeners: found.listeners.len() })
    }

    /// An error page in another frame or tab is only a failed request, until the session goes there.
    pub(crate) fn take_incidents(&self) -> Vec<Incident> {
        self.world.change(|world| {
            let mut taken = Vec::new();
            for (frame, incident) in std::mem::take(&mut world.incidents) {
                let is_current = frame == self.tab_id() || frame == self.frame_id();
                match incident {
                    Incident::ErrorPage { url, status } if !is_current => {
                        taken.push(Incident::ServerError { method: "GET".to_owned(), url, status });
                    }
                    incident => taken.push(incident),
                }
            }
            taken
        })
    }

    /// For a tab or a frame that the session has just gone into.
    pub(crate) fn notice_error_page(&self) {
        self.world.change(|world| {
            if let Some(frame) = world.frames.get(self.frame_id()).filter(|frame| frame.status >= 500) {
                let url = frame.unreachable.clone().unwrap_or_else(|| frame.url.clone());
                let incident = (self.frame_id().to_owned(), Incident::ErrorPage { url, status: frame.status });
                if !world.incidents.contains(&incident) {
                    world.incidents.push_back(incident);
                }
            }
        });
    }
}

fn add(activity: &mut Activity, report: Report, page: &str, realm: &str) {
    activity.is_settling |= report.is_settling;
    activity.requests_sent += report.requests_sent;
    activity.tasks.extend(report.tasks.into_iter().map(|task| task.into_task(page, realm)));
}

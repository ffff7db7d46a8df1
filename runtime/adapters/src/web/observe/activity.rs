//! Finds out what a tab is still busy with: from the browser's events, and from the hooks in its frames and workers.

use std::time::Duration;

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::{Instant, timeout};
use yam_driver::{Activity, Result, Setup, Task, TaskKind, Trigger};

use crate::web::events::RequestKind;
use crate::web::protocol::{Error, Pending, Realm};
use crate::web::scripts::HOOKS_OBJECT;
use crate::web::session::WebSession;
use crate::web::world::{Frame, Navigation, Request, World, is_same_site};

/// How long a worker may take to answer before it counts as busy.
const WORKER_ANSWER: Duration = Duration::from_millis(200);

/// A realm that has the hooks: a frame's own world, or a worker.
#[derive(PartialEq)]
struct Hooked {
    realm: Realm,
    url: String,
}

/// What the hooks in one realm say.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HookReport {
    tasks: Vec<OpenTask>,
    is_settling: bool,
    requests_sent: u64,
    uses_workers: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OpenTask {
    kind: OpenKind,
    cause: Trigger,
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
    Work,
}

impl OpenTask {
    fn into_task(self, page: &str, realm: &str) -> Task {
        let url = self.url.unwrap_or_default();
        let name = match self.method {
            _ if self.kind == OpenKind::Work => "the work that the page shows".to_owned(),
            Some(method) => format!("{method} {url}"),
            None => url.clone(),
        };
        let kind = match self.kind {
            OpenKind::Request => TaskKind::Request,
            OpenKind::Frame => TaskKind::Document,
            OpenKind::Timer => TaskKind::Timer,
            OpenKind::Work => TaskKind::ShownWork,
            OpenKind::Message | OpenKind::Worker => TaskKind::Message,
        };
        Task {
            kind,
            cause: self.cause,
            age: Duration::try_from_secs_f64(self.age_ms / 1000.0).unwrap_or_default(),
            is_foreign: !is_same_site(page, &url) && !is_same_site(realm, &url),
            name,
        }
    }
}

impl WebSession {
    fn page_url(&self, world: &World) -> String {
        world.frames.get(self.tab_id()).map(|frame| frame.url.clone()).unwrap_or_default()
    }

    /// The site's own frames, and the one that the session is in. Another site's may be an advertisement.
    fn frame_realms(&self, world: &World) -> Vec<Hooked> {
        let page = self.page_url(world);
        let realm = |id: String| {
            let frame = world.frames.get(&id)?;
            let counts = id == self.frame_id() || is_same_site(&page, &frame.url);
            let realm = frame.page_realm().ok()?;
            counts.then(|| Hooked { realm, url: frame.url.clone() })
        };
        world.frames_of(self.tab_id()).into_iter().filter_map(realm).collect()
    }

    fn worker_realms(&self, world: &World) -> Vec<Hooked> {
        let is_own = |channel: &&String| world.tab_of.get(*channel).is_some_and(|tab| tab == self.tab_id());
        let realm = |channel: &String| Hooked {
            realm: Realm { channel: channel.clone(), context: None },
            url: self.page_url(world),
        };
        world.workers().filter(is_own).map(realm).collect()
    }

    fn call_hooks(&self, hooked: &Hooked, method: &str, argument: bool) -> Pending<Value> {
        self.protocol.evaluate(&hooked.realm, format!("{HOOKS_OBJECT}?.{method}({argument})"))
    }

    /// Tells the hooks that an action begins. If it `is_input`, whatever starts from now on counts as caused by it.
    pub(crate) fn announce_action(&self, is_input: bool) {
        for realm in self.world.look(|world| [self.frame_realms(world), self.worker_realms(world)]).iter().flatten() {
            drop(self.call_hooks(realm, "beginAction", is_input));
        }
    }

    /// Asks one realm's hooks what is open. A realm that has just gone counts as settling, since another may be
    /// replacing it.
    async fn report_of(&self, realm: &Hooked, must_draw: bool) -> Result<HookReport> {
        match self.call_hooks(realm, "report", must_draw).await {
            Ok(answer) => Ok(serde_json::from_value(answer).unwrap_or_default()),
            // The page may have broken what the hooks rely on.
            Err(Error::Threw(_)) => Ok(HookReport::default()),
            Err(Error::DocumentGone | Error::Detached) => Ok(HookReport { is_settling: true, ..HookReport::default() }),
            Err(error) => Err(error.into()),
        }
    }

    pub(crate) async fn current_activity(&mut self) -> Result<Activity> {
        if let Some(load) = self.world.look(|world| self.page_load(world)) {
            return Ok(Activity { tasks: vec![load], ..Activity::default() });
        }
        self.tab_channel()?;
        self.ensure_requests_are_seen()?;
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

    /// Adds the tasks of the tab's workers. `unanswered` is the cause of a message that no worker has answered. Without
    /// one, a busy worker may only be waiting for work in a loop.
    async fn add_workers(&self, activity: &mut Activity, unanswered: Option<Trigger>) -> Result<()> {
        let workers = self.world.look(|world| self.worker_realms(world));
        let reports = join_all(workers.iter().map(|realm| timeout(WORKER_ANSWER, self.report_of(realm, false)))).await;
        for (realm, report) in workers.iter().zip(reports) {
            match report {
                Ok(report) => add(activity, report?, &realm.url, &realm.url),
                Err(_) => activity.tasks.push(Task {
                    kind: TaskKind::Worker,
                    cause: unanswered.unwrap_or(Trigger::Earlier),
                    age: self.last_action.began.elapsed(),
                    is_foreign: false,
                    name: "a worker's job".to_owned(),
                }),
            }
        }
        Ok(())
    }

    /// The load of the tab's next page as a task. No realm's hooks can report it.
    fn page_load(&self, world: &World) -> Option<Task> {
        self.live_tab_channel(world).ok()?;
        let frame = world.frames.get(self.tab_id()).filter(|frame| frame.is_navigating())?;
        let name = match &frame.navigation {
            Navigation::Started(url) => url.clone(),
            _ => "the next page".to_owned(),
        };
        let age = self.last_action.began.elapsed();
        Some(Task { kind: TaskKind::Document, cause: Trigger::LastAction, age, is_foreign: false, name })
    }

    /// The scripts, style sheets and frames that the tab has asked for since the last input.
    fn loading(&self, world: &World) -> Vec<Task> {
        let page = self.page_url(world);
        let has_had_input = world.frames.get(self.tab_id()).is_some_and(|frame| frame.has_had_input);
        let task = |request: &Request| {
            let kind = match request.kind {
                RequestKind::Script | RequestKind::Stylesheet => TaskKind::Script,
                RequestKind::Document => TaskKind::Document,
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
                cause: if has_had_input { Trigger::LastAction } else { Trigger::Load },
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
                && !world.requests.values().any(|request| request.frame == *id && request.kind == RequestKind::Document)
        })
    }

    fn is_in_tab(&self, world: &World, frame: &str) -> bool {
        let parent = |id: &&str| world.frames.get(*id)?.parent.as_deref();
        std::iter::successors(Some(frame), parent).take(world.frames.len()).any(|id| id == self.tab_id())
    }

    pub(crate) async fn stays_dormant(&self, span: Duration) -> bool {
        // Workers and other tabs can send a message at any time.
        let is_alone = |world: &World| {
            world.channels.len() == 1
                && world.open_streams.is_empty()
                && !world.frames.values().any(Frame::is_navigating)
        };
        let realms = self.world.look(|world| {
            let frames = world.frames_of(self.tab_id());
            frames.iter().map(|id| world.frames.get(id)?.page_realm().ok()).collect::<Option<Vec<_>>>()
        });
        let (Some(realms), true) = (realms, self.world.look(is_alone)) else { return false };
        let question = format!("{HOOKS_OBJECT}?.isDormantFor({})", span.as_millis());
        let answers = join_all(realms.iter().map(|realm| self.protocol.evaluate(realm, question.clone()))).await;
        !answers.is_empty()
            && answers.iter().all(|answer| *answer == Ok(Value::Bool(true)))
            && self.world.look(is_alone)
    }

    pub(crate) fn scripts_on_their_way(&self) -> Vec<Task> {
        self.world.look(|world| {
            if world.frames.get(self.frame_id()).is_none_or(|frame| frame.has_had_input) {
                return Vec::new();
            }
            self.loading(world).into_iter().filter(|task| task.kind == TaskKind::Script).collect()
        })
    }

    /// Notes that input has been delivered. `documents` are those that it was aimed at, which may have gone since.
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
        let frame = self.arrived(self.frame_id()).await?;
        let listeners = self.protocol.count_listeners(&frame.page_realm()?).await.map_err(Error::stale_if_lost)?;
        Ok(Setup { late_scripts: frame.late_scripts, listeners })
    }
}

fn add(activity: &mut Activity, report: HookReport, page: &str, realm: &str) {
    activity.is_settling |= report.is_settling;
    activity.requests_sent += report.requests_sent;
    activity.tasks.extend(report.tasks.into_iter().map(|task| task.into_task(page, realm)));
}

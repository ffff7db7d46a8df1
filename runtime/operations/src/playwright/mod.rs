//! `--host playwright`: Playwright Test runs a generated spec, and each of its tests lends its page to the one executor
//! in this process. A test's `yam bridge` child carries the messages from its stdio to a socket here.

mod attachments;
mod guest;
mod spec;

use std::collections::BTreeSet;
use std::io;
use std::process::{ExitStatus, Stdio};
use std::sync::OnceLock;

use async_trait::async_trait;
use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::process::{Child, Command};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use yam_executor::{FailedTest, Flow, Host, Project, Secrets, Visit};
use yam_formats::config::{Browser, Config};
use yam_formats::{Exit, Problem};
use yam_os::socket::Listener;

pub(crate) use self::guest::Hello;
use self::guest::{Arrival, Ending, Message, Test};
use self::spec::Spec;
use crate::running::testbed::capabilities_of;

pub(crate) struct Playwright {
    /// Playwright's process. The lock is held by the one call that waits for a test.
    process: tokio::sync::Mutex<Child>,
    status: OnceLock<Option<ExitStatus>>,
    listener: Listener,
    /// The first test, which arrived before the run began.
    first: Mutex<Option<Arrival>>,
    flows: Vec<Flow>,
    visited: Mutex<BTreeSet<usize>>,
    failed: Mutex<Vec<FailedTest>>,
    /// Playwright's own options or configuration may leave flows out on purpose.
    is_selective: bool,
    config: Config,
    stop: CancellationToken,
    /// The tests whose flows are running.
    tests: TaskTracker,
    _files: (Spec, TempDir),
}

impl Playwright {
    /// Starts Playwright. Returns when the first test has said what its configuration is, or Playwright has ended
    /// without one.
    pub(crate) async fn start(
        project: &Project,
        flows: &[Flow],
        options: Vec<String>,
        is_selective: bool,
        stop: CancellationToken,
    ) -> Result<(Self, Option<Hello>), Problem> {
        if !capabilities_of(&project.config).is_browser {
            let message = format!("Playwright cannot host the `{}` adapter", project.config.adapter);
            return Err(Problem::usage("host-not-ready", message, "leave out --host"));
        }
        let in_profiles =
            flows.iter().filter_map(|flow| project.config.run.profiles.get(flow.profile.as_ref()?)?.browser);
        if in_profiles.chain(capabilities_of(&project.config).browser).any(|browser| browser != Browser::Chromium) {
            return Err(Problem::usage(
                "host-not-ready",
                "under Playwright, Yam drives only Chromium",
                "leave out --host",
            ));
        }
        let program = project.root.ancestors().map(|folder| folder.join("node_modules/@playwright/test/cli.js"));
        let program = program.into_iter().find(|program| program.is_file()).zip(which::which("node").ok());
        let (program, node) = program.ok_or_else(|| {
            let next = "run `npm install --save-dev @playwright/test && npx playwright install chromium`";
            Problem::usage("host-not-ready", "the project has no Playwright Test, or there is no `node`", next)
        })?;
        let spec = Spec::write(project, flows)?;
        let started = || -> io::Result<_> {
            let folder = yam_os::files::private_temporary_folder("yam-")?;
            let listener = Listener::bind(&folder.path().join("socket"))?;
            let mut command = Command::new(node);
            command.arg(program).arg("test").arg("--config").arg(&spec.config).args(options).current_dir(&project.root);
            command
                .env("YAM_BRIDGE_PROGRAM", std::env::current_exe()?)
                .env("YAM_BRIDGE_SOCKET", folder.path().join("socket"));
            // Unlike an option or the configuration, this adds a reporter whichever others are chosen.
            command.env("PW_TEST_REPORTER", &spec.reporter);
            command.env("PLAYWRIGHT_HTML_OPEN", "never").stdin(Stdio::null()).stdout(io::stderr());
            // Its own group gets a Ctrl-C only from here, and so only once.
            yam_os::process::lead_own_group(command.as_std_mut());
            Ok((command.spawn()?, listener, folder))
        };
        let (process, listener, folder) = started().map_err(|error| {
            Problem::new(
                Exit::FAILED,
                "host-not-ready",
                format!("cannot start Playwright Test: {error}"),
                "run `npx playwright test` to see why",
            )
        })?;
        let mut host = Self {
            process: process.into(),
            status: OnceLock::new(),
            listener,
            first: Mutex::default(),
            flows: flows.to_vec(),
            visited: Mutex::default(),
            failed: Mutex::default(),
            is_selective,
            config: project.config.clone(),
            stop,
            tests: TaskTracker::new(),
            _files: (spec, folder),
        };
        let first = host.arrival().await;
        let hello = first.as_ref().map(|first| first.hello.clone());
        host.is_selective |= hello.as_ref().is_some_and(|hello| hello.shard.is_some());
        host.first = first.into();
        Ok((host, hello))
    }

    async fn arrival(&self) -> Option<Arrival> {
        let mut process = self.process.lock().await;
        let mut is_interrupted = false;
        while self.status.get().is_none() {
            let status = tokio::select! {
                Ok(mut socket) = self.listener.accept() => match Message::hear(&mut socket).await {
                    Some(Message::Hello(_)) if self.stop.is_cancelled() => continue,
                    Some(Message::Hello(hello)) => return Some(Arrival { hello, socket }),
                    Some(Message::Ending(ending)) => {
                        self.note_ending(ending).await;
                        continue;
                    }
                    None => continue,
                },
                status = process.wait() => status,
                // The loop goes on, because the reporter waits for its answers while Playwright winds down.
                () = self.until_stopped_and_idle(), if !is_interrupted => {
                    interrupt(&process);
                    is_interrupted = true;
                    continue;
                }
            };
            let _ = self.status.set(status.ok());
        }
        None
    }

    async fn note_ending(&self, Ending { failure, files }: Ending) {
        if let Some(failure) = failure
            && let Some(index) = self.flows.iter().position(|flow| flow.name == failure.flow)
            && !self.stop.is_cancelled()
        {
            self.visited.lock().insert(index);
            let flow = variant_of(&self.flows[index], failure.variant);
            let why = format!("Playwright Test failed it: {}", failure.why.trim());
            self.failed.lock().push(FailedTest { flow, retry: failure.retry, why });
        }
        let redact = move || files.iter().for_each(|file| file.redact(&Secrets::of_process()));
        let _ = tokio::task::spawn_blocking(redact).await;
    }

    /// Lets the steps in flight end before their pages are taken away.
    async fn until_stopped_and_idle(&self) {
        self.stop.cancelled().await;
        self.tests.close();
        self.tests.wait().await;
    }
}

/// The flow under the name of one of Playwright's projects, for a flow that runs in several.
fn variant_of(flow: &Flow, variant: Option<String>) -> Flow {
    let name = variant.map_or_else(|| flow.name.clone(), |variant| format!("{} [{variant}]", flow.name));
    Flow { name, ..flow.clone() }
}

fn interrupt(process: &Child) {
    if let Some(id) = process.id() {
        yam_os::process::interrupt(id);
    }
}

/// Interrupts Playwright when a run is abandoned. It then closes its browsers and servers itself.
impl Drop for Playwright {
    fn drop(&mut self) {
        interrupt(self.process.get_mut());
    }
}

#[async_trait]
impl Host for Playwright {
    async fn next_visit(&self) -> Option<Visit> {
        loop {
            let first = self.first.lock().take();
            let Arrival { hello, socket } = match first {
                Some(first) => first,
                None => self.arrival().await?,
            };
            let test = Test::new(&self.config, socket, self.tests.token());
            let Some((flow, test)) = self.flows.get(hello.flow).zip(test.ok()) else { continue };
            self.visited.lock().insert(hello.flow);
            return Some(Visit { flow: variant_of(flow, hello.variant), retry: hello.retry, guest: Box::new(test) });
        }
    }

    fn failed_tests(&self) -> Vec<FailedTest> {
        std::mem::take(&mut self.failed.lock())
    }

    fn absences(&self, a_flow_failed: bool) -> Vec<(Flow, Option<String>)> {
        let visited = self.visited.lock();
        let has_passed = self.status.get().copied().flatten().is_some_and(|status| status.success());
        let is_explained = self.stop.is_cancelled() || a_flow_failed;
        let is_on_purpose = (has_passed || self.is_selective) && !visited.is_empty();
        let why = || (!is_explained).then(|| "Playwright Test never got to this flow; its output says why".to_owned());
        let absent = self.flows.iter().enumerate().filter(|(index, _)| !visited.contains(index) && !is_on_purpose);
        let mut all: Vec<_> = absent.map(|(_, flow)| (flow.clone(), why())).collect();
        if all.is_empty() && !has_passed && !is_explained {
            let why = "Playwright Test failed outside the flows' steps; its output says why".to_owned();
            all.push((Flow::new("(playwright)", Vec::new()), Some(why)));
        }
        all
    }
}

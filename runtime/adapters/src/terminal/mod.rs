//! A terminal program. Its elements are the screen and the rows of text on it.

mod keys;
mod program;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;
use tokio::time::timeout;
use yam_driver::{
    Act, Acted, Activity, Adapter, Brief, Call, Capabilities, Fault, Located, Matches, Node, Page, Picture, Probe,
    Quiet, Reading, Ref, Response, Result, Screen, SoleElement, State, Surface, Tree,
};
use yam_formats::bindings::{Candidate, Platform};
use yam_formats::config::App;
use yam_formats::config::data::Environment;
use yam_formats::plan::step::Action;
use yam_formats::plan::value::text_of;
use yam_formats::{Problem, collapsed, disk};

use self::program::{Launch, Program};
use crate::http::{Jar, exchange};

pub(crate) const CAPABILITIES: Capabilities = Capabilities {
    kind: "process",
    has_screen: true,
    is_browser: false,
    runs_a_program: true,
    can_be_restored: false,
    browser: None,
    lacks: &[],
    only_actions: Some(&[
        Action::Type,
        Action::TypeAndPress,
        Action::Press,
        Action::Clear,
        Action::WaitFor,
        Action::Sleep,
        Action::Quit,
        Action::Read,
    ]),
};

/// The handle of the whole screen.
const TERMINAL: Ref = Ref(1);
/// Output that has paused for this long is taken to have ended.
const QUIET_SPAN: Duration = Duration::from_millis(60);
const LARGEST_SIDE: u32 = 1000;

pub(crate) struct Terminal(Arc<Launch>);

impl Terminal {
    pub(crate) fn new(root: &Path, app: &App, environment: &Environment) -> std::result::Result<Self, Problem> {
        let (program, folder) = match (&app.process_name, &app.launch.path) {
            (Some(program), folder) => (program, root.join(folder.as_deref().unwrap_or_default())),
            (None, Some(program)) => (program, root.to_owned()),
            (None, None) => {
                return Err(Problem::usage(
                    "no-adapter",
                    "the `process` adapter has no program to start",
                    "name it in `app.launch.path`",
                ));
            }
        };
        if !folder.is_dir() {
            return Err(Problem::usage(
                "no-adapter",
                format!("there is no folder {}", folder.display()),
                "correct `launch.path`",
            ));
        }
        Ok(Self(Arc::new(Launch {
            program: if program.contains('/') { root.join(program) } else { program.into() },
            arguments: app.launch.args.clone(),
            folder,
            environment: environment.clone().into_iter().chain(app.launch.env.clone()).collect(),
            size: app.launch.size.map_or([100, 30], |size| size.map(|side| side.get().clamp(2, LARGEST_SIDE) as u16)),
            patience: app.quit.graceful_ms.map_or(Duration::from_secs(2), |millis| millis.duration()),
        })))
    }
}

/// Checks that a terminal can be opened, by opening one.
pub(crate) fn probe() -> std::result::Result<String, Problem> {
    match portable_pty::native_pty_system().openpty(Default::default()) {
        Ok(_) => Ok("a pseudo-terminal opens".to_owned()),
        Err(error) => Err(Problem::usage("no-adapter", error.to_string(), "mount /dev/pts")),
    }
}

#[async_trait]
impl Adapter for Terminal {
    fn capabilities(&self) -> Capabilities {
        CAPABILITIES
    }

    async fn start(&self) -> std::result::Result<(), Problem> {
        Ok(())
    }

    async fn open(&self, _another_follows: bool) -> Result<Box<dyn Surface>> {
        let program = Program::start(&self.0).map_err(Fault::Closed)?;
        // Keys that come before a program has set its terminal up can be lost.
        let _ = timeout(
            Duration::from_secs(1),
            program.shown.subscribe().wait_for(|shown| !shown.stream.is_empty() || shown.exit_code.is_some()),
        )
        .await;
        let mut session = TerminalSession { program, launch: self.0.clone(), jar: Jar::default() };
        session.settle(Quiet::Page, Duration::from_secs(1)).await;
        Ok(Box::new(session))
    }

    async fn stop(&self) {}
}

struct TerminalSession {
    program: Program,
    launch: Arc<Launch>,
    jar: Jar,
}

fn bits(states: &[(State, bool)]) -> u32 {
    states.iter().map(|(state, is_on)| u32::from(*is_on) << *state as u32).sum()
}

impl TerminalSession {
    fn text(&self) -> String {
        self.program.shown.borrow().screen.screen().contents()
    }

    fn nodes(&self) -> Vec<Node> {
        let shown = self.program.shown.borrow();
        let screen = shown.screen.screen();
        let is_running = shown.exit_code.is_none();
        let root = Node {
            handle: Some(TERMINAL),
            tag: "terminal".to_owned(),
            role: "terminal".to_owned(),
            name: self.launch.command_line(),
            value: Some(shown.exit_code.map_or("running".to_owned(), |code| format!("exited {code}"))),
            states: bits(&[(State::Shown, true), (State::Disabled, !is_running)]),
            ..Node::default()
        };
        let rows = screen.rows(0, self.launch.size[0]).zip(0..).filter_map(|(text, row): (String, u16)| {
            let has_cursor = row == screen.cursor_position().0;
            // A row's handle is a hash of its text, so the handle goes stale when the text changes.
            let mut identity = DefaultHasher::new();
            (row, &text).hash(&mut identity);
            (has_cursor || !text.trim().is_empty()).then(|| Node {
                handle: Some(Ref(identity.finish() | 2)),
                parent: Some(0),
                tag: "line".to_owned(),
                role: if has_cursor { "textbox" } else { "text" }.to_owned(),
                name: text.trim_end().to_owned(),
                attrs: vec![("row".to_owned(), row.to_string())],
                states: bits(&[(State::Shown, true), (State::Block, true), (State::Focused, has_cursor && is_running)]),
                text,
                ..Node::default()
            })
        });
        [root].into_iter().chain(rows).collect()
    }

    fn attribute(&self, name: &str) -> Result<Option<String>> {
        if let Some(path) = name.strip_prefix("file:") {
            let root = self.launch.folder.canonicalize().unwrap_or_default();
            let inside = root.join(path).canonicalize().ok().filter(|file| file.starts_with(&root) && file.is_file());
            let file = inside.ok_or_else(|| Fault::Refused(format!("{path} is not a file in the program's folder")))?;
            return disk::read_text(&file)
                .map(Some)
                .map_err(|error| Fault::Refused(format!("cannot read {path}: {error}")));
        }
        let shown = self.program.shown.borrow();
        let (row, column) = shown.screen.screen().cursor_position();
        let facts = json!({
            "running": shown.exit_code.is_none(), "pid": self.program.pid, "exitCode": shown.exit_code, "signal": shown.signal,
            "cursor": {"row": row, "column": column}, "size": self.launch.size, "allocator": "native",
            "command": self.launch.command_line(), "root": self.launch.folder.to_string_lossy(),
        });
        Ok(match name {
            "stream" | "stdout" => Some(String::from_utf8_lossy(&Vec::from(shown.stream.clone())).into_owned()),
            "result" => Some(facts.to_string()),
            _ => Some(&facts[name]).filter(|fact| !fact.is_null()).map(text_of),
        })
    }
}

#[async_trait]
impl Surface for TerminalSession {
    fn platform(&self) -> Platform {
        Platform::Process
    }

    async fn request(&mut self, call: &Call) -> Result<Response> {
        exchange(call, &mut self.jar, &Jar::default()).await
    }

    async fn changed(&mut self) {
        let mut changes = self.program.shown.subscribe();
        let _ = tokio::join!(timeout(QUIET_SPAN, changes.changed()), tokio::time::sleep(QUIET_SPAN / 10));
    }

    async fn activity(&mut self) -> Result<Activity> {
        self.settle(Quiet::Page, Duration::from_secs(1)).await;
        Ok(Activity::default())
    }

    async fn settle(&mut self, quiet: Quiet, limit: Duration) {
        if quiet == Quiet::Arrival {
            return;
        }
        let mut changes = self.program.shown.subscribe();
        let _ = timeout(limit.min(Duration::from_secs(1)), async {
            while timeout(QUIET_SPAN, changes.changed()).await.is_ok() {}
        })
        .await;
    }

    fn screen(&mut self) -> Result<&mut dyn Screen> {
        Ok(self)
    }
}

#[async_trait]
impl Screen for TerminalSession {
    async fn page(&mut self) -> Result<Page> {
        let url = self.launch.folder.to_string_lossy().into_owned();
        Ok(Page { url, title: self.launch.command_line(), exit_code: self.program.shown.borrow().exit_code })
    }

    async fn page_text(&mut self) -> Result<Vec<String>> {
        Ok(vec![self.text()])
    }

    async fn locate(&mut self, candidates: &[Candidate]) -> Result<Located> {
        let terminal = Brief {
            handle: TERMINAL,
            tag: "terminal".to_owned(),
            role: "terminal".to_owned(),
            visible: true,
            ..Brief::default()
        };
        let matches = |candidate: &Candidate| match candidate.role.as_deref() {
            Some("terminal") => Matches { count: 1, found: vec![terminal.clone()], ..Matches::default() },
            _ => Matches::default(),
        };
        Ok(Located {
            url: "/".to_owned(),
            matches: candidates.iter().map(matches).collect(),
            may_be_leaving: false,
            unfinished: None,
        })
    }

    async fn tree(&mut self, _: Option<Ref>) -> Result<Tree> {
        Ok(Tree::new("/".to_owned(), self.nodes()))
    }

    async fn read(&mut self, element: Ref, probe: &Probe) -> Result<Reading> {
        let node = self.nodes().into_iter().find(|node| node.handle == Some(element)).ok_or(Fault::Stale)?;
        let text = if element == TERMINAL { self.text() } else { node.name };
        let attribute = probe.attribute.as_deref().map(|name| self.attribute(name)).transpose()?.flatten();
        let visible = !collapsed(&text).is_empty();
        let disabled = self.program.shown.borrow().exit_code.is_some();
        Ok(Reading {
            tag: node.tag,
            role: node.role,
            text: vec![text],
            attribute,
            visible,
            disabled,
            focused: !disabled,
            ..Reading::default()
        })
    }

    async fn act(&mut self, act: &Act) -> Result<Acted> {
        let bytes = match act {
            Act::Type(_, text) if text.is_empty() => {
                self.program.shown.send_modify(|shown| shown.screen.process(b"\x1b[H\x1b[2J"));
                return Ok(Acted::Done);
            }
            Act::Type(_, text) => text.clone().into_bytes(),
            Act::Press(_, key) => keys::bytes_of(key, self.program.shown.borrow().screen.screen().application_cursor())
                .ok_or_else(|| Fault::Refused(format!("a terminal has no key \"{key}\"")))?,
            Act::Quit => {
                return self
                    .program
                    .quit(self.launch.patience)
                    .await
                    .map(|code| Acted::Returned(code.into()))
                    .ok_or(Fault::Closed("the program will not end".to_owned()));
            }
            _ => return Err(Fault::Unsupported("a terminal takes only text and keys".to_owned())),
        };
        if self.program.send(bytes) {
            Ok(Acted::Done)
        } else {
            Err(Fault::Refused("the program has ended, and takes no more input".to_owned()))
        }
    }

    async fn picture(&mut self, _: Option<Ref>, secrets: &[String]) -> Result<Picture> {
        let text = secrets.iter().fold(self.text(), |text, secret| text.replace(secret, &"█".repeat(8)));
        Ok(Picture { bytes: text.into_bytes(), extension: "txt" })
    }

    fn sole_element(&self) -> Option<SoleElement> {
        Some(SoleElement { handle: TERMINAL, role: "terminal", other_names: &["screen"] })
    }
}

//! The application under test, where the project asks Yam to provide it: `app.serve` and `app.start`.

use std::io;
use std::net::Ipv4Addr;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use axum::serve::ListenerExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tower_http::services::ServeDir;
use url::Url;
use yam_formats::config::App;
use yam_formats::config::data::Environment;
use yam_formats::{Exit, Problem};
use yam_os::Watchdog;

use crate::application::log::{AppLog, LOG_PATH};

const POLL: Duration = Duration::from_millis(20);
const TIME_TO_EXIT: Duration = Duration::from_secs(3);

/// The application under test. Dropping it stops what Yam started for it.
pub enum Application {
    /// The application runs without Yam.
    Elsewhere,
    Served(JoinHandle<()>),
    Started {
        program: Program,
        /// The log comes after the program, so that it is dropped once that has ended.
        log: AppLog,
    },
}

/// The program of `app.start`. Dropping it asks the program to stop, and then kills what is left of its process group.
pub struct Program {
    child: Child,
    watchdog: Watchdog,
}

fn not_ready(message: String, next: impl Into<String>) -> Problem {
    Problem::new(Exit::FAILED, "host-not-ready", message, next)
}

impl Application {
    pub async fn start(root: &Path, app: &mut App, environment: &Environment) -> Result<Self, Problem> {
        if let Some(folder) = &app.serve {
            let (server, port) = serve(root, folder).await?;
            app.base_url = Some(format!("http://127.0.0.1:{port}"));
            return Ok(server);
        }
        match app.base_url.as_deref() {
            Some(url) if !app.start.is_empty() && !answers(url).await => launch(root, app, url, environment).await,
            _ => Ok(Self::Elsewhere),
        }
    }
}

async fn serve(root: &Path, folder: &str) -> Result<(Application, u16), Problem> {
    if !root.join(folder).is_dir() {
        let message = format!("`app.serve` names {folder}, which is not a folder");
        return Err(Problem::usage("host-not-ready", message, "give the folder's path from the project"));
    }
    let cannot_listen =
        |error: io::Error| not_ready(format!("cannot serve {folder}: {error}"), "check that loopback is up");
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(cannot_listen)?;
    let port = listener.local_addr().map_err(cannot_listen)?.port();
    let files = axum::Router::new().fallback_service(ServeDir::new(root.join(folder)));
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    Ok((Application::Served(tokio::spawn(async { drop(axum::serve(listener, files).await) })), port))
}

async fn answers(url: &str) -> bool {
    let Some(addresses) = Url::parse(url).ok().and_then(|url| url.socket_addrs(|| None).ok()) else { return false };
    tokio::time::timeout(Duration::from_secs(2), TcpStream::connect(&*addresses))
        .await
        .is_ok_and(|connected| connected.is_ok())
}

async fn launch(root: &Path, app: &App, url: &str, environment: &Environment) -> Result<Application, Problem> {
    let shown = app.start.join(" ");
    let mut application = spawn(root, &app.start, environment).map_err(|error| {
        let next = "`app.start` is a list: the program, then each argument, as in [npm, run, dev]";
        not_ready(format!("cannot start `{shown}`: {error}"), next)
    })?;
    let started = Instant::now();
    while !answers(url).await {
        let Application::Started { program, log } = &mut application else { break };
        // A launcher may hand over to a server and then exit cleanly.
        let fault = match program.child.try_wait() {
            Ok(Some(status)) if !status.success() => format!("`{shown}` ended ({status}) before {url} answered"),
            _ if started.elapsed() > app.start_timeout_ms.duration() => {
                format!("`{shown}` started, but {url} did not answer within {:?}", app.start_timeout_ms.duration())
            }
            _ => {
                tokio::time::sleep(POLL).await;
                continue;
            }
        };
        program.watchdog.ask_to_stop();
        let last = log.last_line().map(|line| format!(": {line}"));
        return Err(not_ready(
            fault + &last.unwrap_or_default(),
            format!("read {LOG_PATH}, and check `app.start` and `app.baseUrl`"),
        ));
    }
    Ok(application)
}

fn spawn(root: &Path, command_line: &[String], environment: &Environment) -> io::Result<Application> {
    let (name, arguments) = command_line.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let (log, pipe) = AppLog::create(root)?;
    let watchdog = Watchdog::start()?;
    let mut command = Command::new(yam_os::find_program(name, root));
    command
        .args(arguments)
        .current_dir(root)
        .env_clear()
        .envs(environment)
        .stdin(Stdio::null())
        .stdout(pipe.try_clone()?)
        .stderr(pipe);
    let child = watchdog.spawn(&mut command)?;
    Ok(Application::Started { program: Program { child, watchdog }, log })
}

impl Drop for Application {
    fn drop(&mut self) {
        if let Self::Served(server) = self {
            server.abort();
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.watchdog.ask_to_stop();
        let asked = Instant::now();
        while asked.elapsed() < TIME_TO_EXIT && self.child.try_wait().is_ok_and(|status| status.is_none()) {
            std::thread::sleep(POLL / 4);
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

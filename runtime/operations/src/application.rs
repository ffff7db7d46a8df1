//! The application under test, where the project asks Yam to provide it: `app.serve` and `app.start`.

use std::fs::{self, File};
use std::io;
use std::net::Ipv4Addr;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use axum::serve::ListenerExt;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tower_http::services::ServeDir;
use url::Url;
use yam_formats::config::App;
use yam_formats::data::Environment;
use yam_formats::{Exit, Problem, shortened};

const LOG_PATH: &str = ".yam/app.log";
const POLL: Duration = Duration::from_millis(20);
const TIME_TO_EXIT: Duration = Duration::from_secs(3);

/// Dropping it stops what it started.
pub enum Application {
    /// It runs without Yam.
    Elsewhere,
    Served(JoinHandle<()>),
    Started {
        program: Child,
        watchdog: Child,
    },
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
        match app.base_url.as_deref().filter(|_| !app.start.is_empty()) {
            Some(url) if !answers(url).await => launch(root, app, url, environment).await,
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
        let Application::Started { program, .. } = &mut application else { break };
        // A launcher may hand over to a server and then exit cleanly.
        let fault = match program.try_wait() {
            Ok(Some(status)) if !status.success() => format!("`{shown}` ended ({status}) before {url} answered"),
            _ if started.elapsed() > app.start_timeout_ms.duration() => {
                format!("`{shown}` started, but {url} did not answer within {:?}", app.start_timeout_ms.duration())
            }
            _ => {
                tokio::time::sleep(POLL).await;
                continue;
            }
        };
        let log = fs::read(root.join(LOG_PATH)).unwrap_or_default();
        let last = String::from_utf8_lossy(&log)
            .lines()
            .rfind(|line| !line.trim().is_empty())
            .map(|line| format!(": {}", shortened(line.trim(), 200)));
        return Err(not_ready(
            fault + &last.unwrap_or_default(),
            format!("read {LOG_PATH}, and check `app.start` and `app.baseUrl`"),
        ));
    }
    Ok(application)
}

fn spawn(root: &Path, command_line: &[String], environment: &Environment) -> io::Result<Application> {
    let (name, arguments) = command_line.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(root.join(".yam"))?;
    let log = File::create(root.join(LOG_PATH))?;
    let path = if name.contains('/') { root.join(name) } else { name.into() };
    let mut command = Command::new(path);
    let program = command
        .args(arguments)
        .current_dir(root)
        .env_clear()
        .envs(environment)
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log)
        .process_group(0)
        .spawn()?;
    // Its standard input closes when Yam ends, however that happens, and it then takes the application along.
    let mut watchdog = Command::new("/bin/sh");
    watchdog.args(["-c", "read _; kill -KILL \"-$0\"", &program.id().to_string()]);
    let watchdog =
        watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn()?;
    Ok(Application::Started { program, watchdog })
}

impl Drop for Application {
    fn drop(&mut self) {
        match self {
            Self::Elsewhere => {}
            Self::Served(server) => server.abort(),
            Self::Started { program, watchdog } => {
                let _ = kill_process_group(Pid::from_child(program), Signal::TERM);
                let asked = Instant::now();
                while asked.elapsed() < TIME_TO_EXIT && program.try_wait().is_ok_and(|status| status.is_none()) {
                    std::thread::sleep(POLL / 4);
                }
                // Waiting closes its standard input.
                let _ = (watchdog.wait(), program.wait());
            }
        }
    }
}

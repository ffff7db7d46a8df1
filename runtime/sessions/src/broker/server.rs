//! The broker's own side: it answers calls until it has been idle for a while.

use std::fs::{self, File};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use yam_formats::{Exit, Problem};
use yam_os::socket::{Listener, Socket, is_own_users};

use super::{Greeting, Message, path_of, receive, send, version};
use crate::Sessions;

/// How long a session may go without a call, unless `YAM_IDLE_SECONDS` says otherwise.
const IDLE_LIMIT: Duration = Duration::from_secs(15 * 60);
/// How long the broker waits for a new session once it has none.
const LINGERING: Duration = Duration::from_secs(2);
const TIME_TO_SPEAK: Duration = Duration::from_secs(10);

pub fn idle_limit() -> Duration {
    std::env::var("YAM_IDLE_SECONDS")
        .ok()
        .and_then(|seconds| seconds.parse().ok())
        .map_or(IDLE_LIMIT, Duration::from_secs)
}

/// Serves until `stop` is cancelled or no session is left. It does nothing if this user has a broker already.
pub async fn serve(stop: CancellationToken) -> Result<(), Problem> {
    let failed = |error: io::Error| {
        Problem::new(
            Exit::FAILED,
            "no-broker",
            format!("cannot listen for calls: {error}"),
            "set TMPDIR to a folder with a short path",
        )
    };
    // The lock goes with the process, however that ends. So whoever gets it knows that a socket there is stale.
    let lock = File::create(path_of("broker.lock").map_err(failed)?).map_err(failed)?;
    if lock.try_lock().is_err() {
        return Ok(());
    }
    let address = path_of("broker.sock").map_err(failed)?;
    let _ = fs::remove_file(&address);
    let listener = Listener::bind(&address).map_err(failed)?;
    let sessions = Arc::new(Sessions::start(Some(idle_limit()))?);
    let calls = TaskTracker::new();
    let mut last_busy = Instant::now();
    while last_busy.elapsed() < LINGERING {
        tokio::select! {
            Ok(socket) = listener.accept() => drop(calls.spawn(answer(socket, sessions.clone(), stop.clone()))),
            () = sleep(LINGERING / 4) => {}
            () = stop.cancelled() => break,
        }
        if !calls.is_empty() || sessions.is_busy() {
            last_busy = Instant::now();
        }
    }
    let _ = fs::remove_file(&address);
    drop(listener);
    sessions.end().await;
    calls.close();
    let _ = timeout(LINGERING, calls.wait()).await;
    Ok(())
}

async fn answer(socket: Socket, sessions: Arc<Sessions>, stop_all: CancellationToken) -> io::Result<()> {
    if !is_own_users(&socket) {
        return Ok(());
    }
    let (reader, mut writer) = socket.into_split();
    let mut reader = BufReader::new(reader);
    send(&mut writer, &Greeting { version: version(), pid: std::process::id() }).await?;
    let Message::Call { caller, tool, arguments } = timeout(TIME_TO_SPEAK, receive(&mut reader)).await?? else {
        stop_all.cancel();
        // The client learns that all has ended when its connection does.
        sessions.end().await;
        return Ok(());
    };
    let stop = CancellationToken::new();
    let mut call = std::pin::pin!(sessions.call(caller, tool, arguments, stop.clone()));
    let reply = tokio::select! {
        reply = &mut call => reply,
        // A client says nothing more, unless it has gone or given up.
        _ = reader.fill_buf() => {
            stop.cancel();
            call.await
        }
    };
    send(&mut writer, &reply).await
}

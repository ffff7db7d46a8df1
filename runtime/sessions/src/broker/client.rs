//! Sends one call to the broker, and starts that if a session is to be opened.

use std::io;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use yam_executor::Secrets;
use yam_os::socket::{Socket, is_own_users};

use super::{Greeting, Message, path_of, receive, send, version};
use crate::answer::{Answer, Code, Refusal, Reply};
use crate::{Caller, Tool};

const TIME_TO_START: Duration = Duration::from_secs(15);
const TIME_TO_GREET: Duration = Duration::from_secs(5);

type Connection = BufReader<Socket>;

fn unusable(why: impl std::fmt::Display) -> Refusal {
    Refusal::refused(Code::ConnectFailed, format!("the background process cannot be used: {why}"))
}

/// Makes the call at most once. `stop` asks the broker to end it between steps.
pub async fn call(caller: Caller, tool: Tool, arguments: Value, stop: CancellationToken) -> Reply {
    let connection = match reach().await {
        Ok(None) if matches!(tool, Tool::Connect | Tool::Targets) => start().await,
        Ok(None) if tool == Tool::Sessions => {
            return Reply::of(Ok(json!({"sessions": []})), Duration::ZERO, &Secrets::apart());
        }
        Ok(None) => Err(no_broker()),
        Ok(Some(connection)) => Ok(connection),
        Err(refusal) => Err(refusal),
    };
    match connection {
        Ok(connection) => exchange(connection, &Message::Call { caller, tool, arguments }, stop).await.unwrap_or_else(|_| {
            let message = "the background process ended before it answered, and its sessions with it; the call may have happened";
            Refusal::failed(Code::OutcomeUnknown, message).into()
        }),
        Err(refusal) => refusal.into(),
    }
}

/// Ends the broker with all its sessions, and says whether there was one.
pub async fn stop() -> Result<bool, Refusal> {
    let Some(mut connection) = reach().await? else { return Ok(false) };
    send(&mut connection, &Message::Stop).await.map_err(unusable)?;
    let _ = connection.fill_buf().await;
    Ok(true)
}

async fn exchange(mut connection: Connection, message: &Message, stop: CancellationToken) -> io::Result<Reply> {
    send(&mut connection, message).await?;
    if stop.run_until_cancelled(connection.fill_buf()).await.is_none() {
        connection.shutdown().await?;
        return timeout(TIME_TO_GREET, receive(&mut connection)).await?;
    }
    receive(&mut connection).await
}

fn no_broker() -> Refusal {
    // A broker that ends by itself takes its socket away.
    let message = match path_of("broker.sock").is_ok_and(|socket| socket.exists()) {
        true => "the background process was killed, and its sessions ended with it; connect again",
        false => "no session is open; connect first",
    };
    Refusal::failed(Code::SessionNotFound, message)
}

/// A connection on which the broker has greeted. `None` if there is no broker, or it is just ending.
async fn reach() -> Answer<Option<Connection>> {
    let Ok(socket) = yam_os::socket::connect(&path_of("broker.sock").map_err(unusable)?).await else { return Ok(None) };
    if !is_own_users(&socket) {
        return Err(unusable("it belongs to another user"));
    }
    let mut connection = BufReader::new(socket);
    match timeout(TIME_TO_GREET, receive::<Greeting>(&mut connection))
        .await
        .map_err(|_| unusable("it does not answer"))?
    {
        Ok(greeting) if greeting.version == version() => Ok(Some(connection)),
        Ok(Greeting { version: theirs, pid }) => Err(unusable(format!(
            "it is Yam {theirs}, and this is {}; it ends once its sessions are closed or idle, or with `kill {pid}`",
            version()
        ))),
        Err(_) => Ok(None),
    }
}

/// Several clients may start one at once. All but one of those end by themselves.
async fn start() -> Answer<Connection> {
    let deadline = Instant::now() + TIME_TO_START;
    let mut started = spawn().map_err(unusable)?;
    while Instant::now() < deadline {
        sleep(Duration::from_millis(2)).await;
        if let Some(connection) = reach().await? {
            std::thread::spawn(move || started.wait());
            return Ok(connection);
        }
        match started.try_wait().map_err(unusable)? {
            Some(status) if !status.success() => {
                return Err(unusable("it did not start; run `yam surface broker` to see why"));
            }
            Some(_) => {
                sleep(Duration::from_millis(50)).await;
                started = spawn().map_err(unusable)?;
            }
            None => {}
        }
    }
    Err(unusable("it did not start in time"))
}

fn spawn() -> io::Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["surface", "broker"]).current_dir(yam_os::files::users_own_folder()?);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    yam_os::process::detach(&mut command);
    command.spawn()
}

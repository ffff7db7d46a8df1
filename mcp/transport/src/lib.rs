//! What both of Yam's MCP servers need of the protocol: a transport, the client's name, and progress.

mod http;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

pub use http::Http;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use tokio::io::AsyncWriteExt;
use tokio_util::sync::CancellationToken;
use yam_executor::{Event, Hooks};
use yam_formats::{Problem, collapsed, shortened};

/// How long the calls that came just before the end of the input have to be answered.
const TIME_FOR_LAST_CALLS: Duration = Duration::from_secs(2);

pub enum Transport {
    Stdio,
    Http(Http),
}

/// Serves until `stop` is cancelled, or standard input closes. It cancels `stop` when it ends.
pub async fn serve<S: ServerHandler>(
    server: Arc<S>,
    transport: Transport,
    stop: &CancellationToken,
) -> Result<(), Problem> {
    let _ending = stop.drop_guard_ref();
    match transport {
        Transport::Http(http) => return http.serve(server, stop).await,
        Transport::Stdio => serve_stdio(server, stop).await,
    }
    Ok(())
}

async fn serve_stdio<S: ServerHandler>(server: Arc<S>, stop: &CancellationToken) {
    // The protocol library lets calls run on after its input has ended, so the end is watched for here.
    let (mut feed, input) = tokio::io::duplex(1 << 16);
    let ended = stop.clone();
    tokio::spawn(async move {
        let _ = tokio::io::copy(&mut tokio::io::stdin(), &mut feed).await;
        let _ = feed.shutdown().await;
        tokio::time::sleep(TIME_FOR_LAST_CALLS).await;
        ended.cancel();
    });
    if let Ok(running) = server.serve_with_ct((input, tokio::io::stdout()), stop.child_token()).await {
        let _ = running.waiting().await;
    }
}

/// What the client calls itself, made safe to show.
pub fn client_name(context: &RequestContext<RoleServer>) -> Option<String> {
    let name = collapsed(&context.client_info()?.name.replace(char::is_control, ""));
    (!name.is_empty()).then(|| shortened(&name, 100))
}

/// Hooks that tell the client of each step, if it has asked for progress. Hosts restart their time limit on that.
pub fn hooks(context: &RequestContext<RoleServer>, stop: CancellationToken) -> Hooks {
    let Some(token) = context.meta.get_progress_token() else { return Hooks { stop, ..Hooks::default() } };
    let peer = context.peer.clone();
    let done = AtomicUsize::new(0);
    let total = AtomicUsize::new(0);
    let progress = move |event: Event| match event {
        Event::Started { steps, .. } => total.store(steps, Ordering::Relaxed),
        Event::StepEnded(result) => {
            let count = done.fetch_add(1, Ordering::Relaxed) + 1;
            let report = ProgressNotificationParam::new(token.clone(), count as f64);
            let report = report.with_total(total.load(Ordering::Relaxed).max(count) as f64).with_message(&result.text);
            let peer = peer.clone();
            tokio::spawn(async move { peer.notify_progress(report).await });
        }
        _ => {}
    };
    Hooks { progress: Arc::new(progress), stop, ..Hooks::default() }
}

//! One Playwright test: what is said when it arrives and when it has ended, and what it is told as its flow runs.

use std::io;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio_util::task::task_tracker::TaskTrackerToken;
use yam_adapters::Bridge;
use yam_driver::Adapter;
use yam_executor::{Event, Guest};
use yam_formats::config::Config;
use yam_formats::run::Status;
use yam_formats::run::manifest::Shard;
use yam_os::socket::Socket;

use super::attachments::Attachment;

const LONGEST_HELLO: Duration = Duration::from_secs(30);

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Hello {
    /// The place of the test's flow in the spec.
    pub flow: usize,
    pub retry: u32,
    /// The Playwright project or repeat, where a flow runs in several.
    pub variant: Option<String>,
    pub base_url: Option<String>,
    pub shard: Option<Shard>,
}

/// What the reporter says of a test that has ended.
#[derive(Deserialize)]
pub(super) struct Ending {
    pub failure: Option<TestFailure>,
    pub files: Vec<Attachment>,
}

#[derive(Deserialize)]
pub(super) struct TestFailure {
    /// The flow's name.
    pub flow: String,
    pub variant: Option<String>,
    pub retry: u32,
    pub why: String,
}

/// The first message on a connection.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Message {
    Hello(Hello),
    Ending(Ending),
}

impl Message {
    /// Reads the first message. The other side then waits for a reply, so dropping the read buffer loses nothing.
    pub(super) async fn hear(socket: &mut Socket) -> Option<Self> {
        let mut messages = BufReader::new(socket).split(0);
        let message = tokio::time::timeout(LONGEST_HELLO, messages.next_segment()).await.ok()?.ok()??;
        serde_json::from_slice(&message).ok()
    }
}

pub(super) struct Arrival {
    pub hello: Hello,
    pub socket: Socket,
}

pub(super) struct Test {
    bridge: Bridge,
    _running: TaskTrackerToken,
}

impl Test {
    pub(super) fn new(config: &Config, socket: Socket, running: TaskTrackerToken) -> io::Result<Self> {
        Ok(Self { bridge: Bridge::new(config, socket.into_std()?)?, _running: running })
    }
}

impl Guest for Test {
    fn adapter(&self, is_for_signing_in: bool) -> &dyn Adapter {
        self.bridge.say(&json!({"yam": "open", "isApart": is_for_signing_in}));
        &self.bridge
    }

    fn hear(&self, event: &Event) {
        match event {
            Event::StepStarted(story, step) => {
                self.bridge.say(
                    &json!({"yam": "begin", "id": step.id, "text": step.text, "file": story.file, "line": step.line}),
                );
            }
            Event::StepEnded(result) => self.bridge.say(&json!({"yam": "end", "result": result})),
            _ => {}
        }
    }

    fn leave(&self, status: Status) {
        self.bridge.say(&json!({"yam": "leave", "status": status}));
    }
}

//! The latest of what has happened to a session.

use std::collections::VecDeque;

use serde_json::{Value, json};
use yam_formats::Time;
use yam_formats::trajectory::Line;

const MOST_KEPT: usize = 100;

pub(super) struct Events {
    session: String,
    events: VecDeque<Value>,
    count: u64,
    /// The actions that succeeded.
    steps: VecDeque<Line>,
    pub last_at: Time,
}

fn keep<T>(latest: &mut VecDeque<T>, item: T) {
    latest.push_back(item);
    latest.drain(..latest.len().saturating_sub(MOST_KEPT));
}

impl Events {
    pub(super) fn new(session: &str) -> Self {
        let mut events = Self {
            session: session.to_owned(),
            events: VecDeque::new(),
            count: 0,
            steps: VecDeque::new(),
            last_at: Time::now(),
        };
        events.add("session.created", "connect", json!({}));
        events
    }

    pub(super) fn add(&mut self, kind: &str, operation: &str, data: Value) {
        self.count += 1;
        self.last_at = Time::now();
        let event = json!({
            "eventId": format!("evt_{}", self.count), "timestamp": self.last_at, "sessionId": self.session, "kind": kind,
            "operationName": operation, "data": data,
        });
        keep(&mut self.events, event);
    }

    pub(super) fn add_steps(&mut self, lines: Vec<Line>) {
        for line in lines {
            let seq = self.steps.back().map_or(1, |last| last.seq + 1);
            keep(&mut self.steps, Line { seq, targets: Vec::new(), frames: Vec::new(), describe: None, ..line });
        }
    }

    pub(super) fn listed(&self) -> Value {
        json!({"events": self.events, "steps": self.steps})
    }
}

//! Keeps a session's [`World`] in step with the browser's events.

use std::collections::VecDeque;
use std::mem::discriminant;

use serde::Deserialize;
use tokio::time::Instant;
use yam_driver::{Gesture, Incident};
use yam_formats::shortened;

use super::{Download, Frame, GuardReport, Navigation, Request, Tab, World, is_same_site};
use crate::web::events::{Attached, BrowserEvent, NavigationKind, NewDocument, RequestKind, SentRequest, TargetKind};
use crate::web::protocol::Context;

/// How many console errors and failed requests are kept for a failure to show.
const EVIDENCE_KEPT: usize = 20;
/// How many open requests are kept. Streams and abandoned requests never end, so the oldest are dropped.
const REQUESTS_KEPT: usize = 1000;
const LONGEST_LINE: usize = 2000;

impl World {
    /// Updates the world with an event from `channel`.
    pub(crate) fn apply(&mut self, channel: &str, event: BrowserEvent) {
        let is_followed = self.channels.get(channel) != Some(&TargetKind::BackgroundWorker);
        if !is_followed && !matches!(event, BrowserEvent::Detached) {
            return;
        }
        match event {
            BrowserEvent::Attached(target) => self.attach(channel, target),
            BrowserEvent::WorkerStarted => _ = self.channels.insert(channel.to_owned(), TargetKind::Worker),
            BrowserEvent::HiddenWorkerStarted => self.has_a_hidden_worker = true,
            BrowserEvent::Detached => self.detach(channel),
            BrowserEvent::Crashed => self.tabs.iter_mut().for_each(|tab| tab.has_crashed |= tab.channel == channel),

            BrowserEvent::ContextCreated { frame, context, is_page_script: true } => {
                self.page_script_started(channel, &frame, context);
            }
            BrowserEvent::ContextCreated { frame, context, .. } => self.frame(&frame).context = Some(context),
            BrowserEvent::ContextDestroyed { id } => {
                for frame in self.frames.values_mut() {
                    frame.script.take_if(|context| context.id == id);
                    frame.context.take_if(|context| context.id == id);
                }
            }
            BrowserEvent::ContextsCleared => self.forget_contexts(channel),
            BrowserEvent::Reported(json) => self.page_script_reported(channel, &json),
            BrowserEvent::ConsoleError(line) => {
                keep(&mut self.console_errors, &line);
                self.keep_incident("", Incident::ConsoleError(shortened(&line, LONGEST_LINE)));
            }
            BrowserEvent::Exception(thrown) => {
                keep(&mut self.console_errors, &format!("Uncaught {thrown}"));
                self.keep_incident("", Incident::Exception(shortened(&thrown, LONGEST_LINE)));
            }

            BrowserEvent::NavigationRequested { frame } => {
                let frame = self.frame(&frame);
                if !frame.is_navigating() {
                    frame.navigation = Navigation::Requested(Instant::now());
                }
            }
            BrowserEvent::NavigationStarted { frame, url, kind } => self.navigation_started(channel, &frame, url, kind),
            BrowserEvent::Navigated(document) => self.navigated(document),
            BrowserEvent::NavigatedWithinDocument { frame, url } => {
                let frame = self.frame(&frame);
                frame.url = url;
                frame.arrivals += 1;
                if let Navigation::Requested(_) = frame.navigation {
                    frame.navigation = Navigation::Idle;
                }
            }
            BrowserEvent::Loaded => {
                for frame in self.frames.values_mut().filter(|frame| frame.channel == channel) {
                    frame.has_loaded = true;
                }
            }
            BrowserEvent::StoppedLoading { frame } => {
                if let Some(frame) = self.frames.get_mut(&frame)
                    && let Navigation::Started(_) = frame.navigation
                {
                    frame.navigation = Navigation::Idle;
                }
            }
            BrowserEvent::FrameAttached { frame, parent } => self.frame(&frame).parent = parent,
            BrowserEvent::FrameRemoved { frame } => self.remove_frame(&frame),

            BrowserEvent::RequestSent(request) => self.request_sent(request),
            BrowserEvent::Answered { request, frame, kind, status } => self.answered(&request, &frame, kind, status),
            BrowserEvent::RequestFinished { request } => {
                self.open_streams.remove(&request);
                self.end_request(&request);
            }
            BrowserEvent::RequestFailed { request, error } => {
                self.open_streams.remove(&request);
                if let Some((request, error)) = self.end_request(&request).zip(error) {
                    keep(&mut self.failed_requests, &format!("{} {} failed: {error}", request.method, request.url));
                }
            }
            BrowserEvent::SocketOpened { id } => self.open_stream(id),
            BrowserEvent::SocketMessageSent => self.writes += 1,

            BrowserEvent::DialogClosed { accepted, text } => {
                let text = match std::mem::take(&mut self.open_dialog).as_str() {
                    "confirm" => None,
                    "prompt" => Some(text),
                    _ => return,
                };
                self.gestures.push_back((channel.to_owned(), Gesture::Answered { accepted, text }));
            }
            BrowserEvent::ChooserOpened(input) => self.chooser = Some(input),
            BrowserEvent::DragStarted(data) => self.drag = Some(data),
            BrowserEvent::DownloadStarted { frame, id, name } => self.download_started(&frame, id, name),
            BrowserEvent::DownloadEnded { id, file } => {
                for download in self.downloads.iter_mut().filter(|download| download.id == id) {
                    download.has_ended = true;
                    download.file.clone_from(&file);
                }
            }
        }
    }

    fn attach(&mut self, channel: &str, target: Attached) {
        self.channels.insert(channel.to_owned(), target.kind);
        if target.kind == TargetKind::BackgroundWorker {
            return;
        }
        let tab = self.tab_of.get(&target.parent_channel).unwrap_or(&target.id).clone();
        self.tab_of.insert(channel.to_owned(), tab.clone());
        let channel = channel.to_owned();
        if !target.kind.has_a_document() {
            return;
        }
        if target.kind == TargetKind::Tab {
            let opened_at = Instant::now();
            self.tabs.push(Tab { id: tab, channel: channel.clone(), opened_at, is_closed: false, has_crashed: false });
        }
        let frame = self.frame(&target.id);
        *frame = Frame {
            channel,
            url: target.url,
            arrivals: frame.arrivals,
            parent: target.parent_frame.or(frame.parent.take()),
            status: frame.status,
            ..Frame::default()
        };
    }

    fn detach(&mut self, channel: &str) {
        self.tab_of.remove(channel);
        self.channels.remove(channel);
        self.channels_with_empty_pages.remove(channel);
        self.forget_contexts(channel);
        for tab in self.tabs.iter_mut().filter(|tab| tab.channel == channel) {
            tab.is_closed = true;
            self.frames.retain(|_, frame| frame.channel != channel);
        }
    }

    fn forget_contexts(&mut self, channel: &str) {
        for frame in self.frames.values_mut().filter(|frame| frame.channel == channel) {
            frame.script = None;
            frame.context = None;
        }
    }

    fn page_script_started(&mut self, channel: &str, frame: &str, context: Context) {
        self.documents += 1;
        let document = self.documents;
        let frame = self.frame(frame);
        frame.channel = channel.to_owned();
        frame.script = Some(context);
        frame.document = document;
    }

    fn page_script_reported(&mut self, channel: &str, json: &str) {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Message {
            GuardReport(GuardReport),
            LargePage { elements: u64 },
            Gesture(Gesture),
        }
        match serde_json::from_str(json) {
            Ok(Message::GuardReport(report)) => self.reports.push(report),
            Ok(Message::LargePage { elements }) => self.large_page = Some(elements),
            Ok(Message::Gesture(gesture)) => self.gestures.push_back((channel.to_owned(), gesture)),
            Err(_) => {}
        }
    }

    fn keep_incident(&mut self, frame: &str, incident: Incident) {
        // Each kind can fail a step, so none may crowd out another.
        let alike = self.incidents.iter().filter(|(_, other)| discriminant(other) == discriminant(&incident));
        let has_room = alike.count() < EVIDENCE_KEPT || matches!(incident, Incident::ErrorPage { .. });
        let entry = (frame.to_owned(), incident);
        if has_room && !self.incidents.contains(&entry) {
            self.incidents.push_back(entry);
        }
    }

    fn navigation_started(&mut self, channel: &str, id: &str, url: String, kind: NavigationKind) {
        let frame = self.frame(id);
        // A page that leaves by itself has asked to first, so any other navigation is the person's.
        let is_unasked = frame.navigation == Navigation::Idle && kind != NavigationKind::SameDocument;
        let has_a_page = frame.url.starts_with("http");
        if kind == NavigationKind::OtherDocument {
            frame.navigation = Navigation::Started(url.clone());
        }
        if self.is_driven_by_hand && is_unasked && has_a_page && self.tab(id).is_some() {
            self.gestures.push_back((channel.to_owned(), Gesture::Went { url }));
        }
    }

    fn navigated(&mut self, new: NewDocument) {
        self.requests.retain(|_, request| request.frame != new.frame || request.kind == RequestKind::Document);
        if self.tab(&new.frame).is_some() && self.tabs.len() == 1 {
            self.open_streams.retain(|id| *id == new.loader);
        }
        if new.origin.starts_with("http") && self.tab(&new.frame).is_some() {
            self.unread_origins.insert(new.origin);
        }
        let frame = self.frame(&new.frame);
        frame.url = new.url;
        frame.loader = new.loader;
        frame.unreachable = new.unreachable;
        frame.navigation = Navigation::Idle;
        frame.arrivals += 1;
        frame.parent = new.parent.or(frame.parent.take());
        frame.has_loaded = false;
        frame.has_had_input = false;
        frame.late_scripts = 0;
    }

    /// Forgets a frame that has left its page, with the frames inside it and their requests.
    fn remove_frame(&mut self, id: &str) {
        self.frames.remove(id);
        self.requests.retain(|_, request| request.frame != id);
        let inner = self.frames.iter().filter(|(_, frame)| frame.parent.as_deref() == Some(id));
        for inner in inner.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
            self.remove_frame(&inner);
        }
    }

    fn request_sent(&mut self, SentRequest { id, frame, method, url, kind }: SentRequest) {
        if self.requests.len() >= REQUESTS_KEPT {
            let oldest = self.requests.iter().min_by_key(|(_, request)| request.sent_at).map(|(id, _)| id.clone());
            self.requests.remove(&oldest.unwrap_or_default());
        }
        let request = Request { method, url: shortened(&url, LONGEST_LINE), frame, kind, sent_at: Instant::now() };
        if request.is_write() {
            self.writes += 1;
        }
        // A document's request has the id of its load, and keeps it when it is redirected.
        if request.is_write() && kind == RequestKind::Document {
            self.posted_loads.insert(id.clone());
        } else {
            self.posted_loads.remove(&id);
        }
        if let Some(frame) = self.frames.get_mut(&request.frame)
            && frame.has_loaded
            && kind == RequestKind::Script
            && is_same_site(&frame.url, &request.url)
        {
            frame.late_scripts += 1;
        }
        self.open_stream(id.clone());
        self.requests.insert(id, request);
    }

    fn open_stream(&mut self, id: String) {
        if self.open_streams.len() < REQUESTS_KEPT {
            self.open_streams.insert(id);
        }
    }

    fn end_request(&mut self, id: &str) -> Option<Request> {
        let request = self.requests.remove(id)?;
        if request.kind.is_asset() || request.kind == RequestKind::Document {
            self.loads_ended += 1;
        }
        Some(request)
    }

    fn answered(&mut self, id: &str, frame: &str, kind: RequestKind, status: u16) {
        if kind == RequestKind::Document {
            self.frame(frame).status = status;
        }
        let Some(request) = self.requests.get(id) else { return };
        let method = request.method.clone();
        let url = request.url.clone();
        // A script may never read a body, and then its request never finishes.
        if !request.kind.is_asset() {
            self.end_request(id);
        }
        if status < 400 || url.ends_with("/favicon.ico") {
            return;
        }
        keep(&mut self.failed_requests, &format!("{method} {url} answered {status}"));
        if status >= 500 && kind == RequestKind::Document {
            self.keep_incident(frame, Incident::ErrorPage { url, status });
        } else if status >= 500 {
            self.keep_incident(frame, Incident::ServerError { method, url, status });
        }
    }

    /// Every session hears of every download in the browser, and keeps those of its own frames.
    fn download_started(&mut self, frame: &str, id: String, name: String) {
        if let Some(frame) = self.frames.get_mut(frame) {
            frame.navigation = Navigation::Idle;
        }
        if self.frames.contains_key(frame) || self.tab(frame).is_some() {
            self.downloads.push(Download { id, name, has_ended: false, file: None });
        }
    }
}

fn keep(evidence: &mut VecDeque<String>, line: &str) {
    if evidence.len() == EVIDENCE_KEPT {
        evidence.pop_front();
    }
    evidence.push_back(shortened(line, LONGEST_LINE));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn world_after(events: impl IntoIterator<Item = BrowserEvent>) -> World {
        let mut world = World::default();
        events.into_iter().for_each(|event| world.apply("channel", event));
        world
    }

    fn sent(id: &str, frame: &str, method: &str, kind: RequestKind) -> BrowserEvent {
        let url = "http://app.test/".to_owned();
        BrowserEvent::RequestSent(SentRequest { id: id.into(), frame: frame.into(), method: method.into(), url, kind })
    }

    #[test]
    fn a_post_that_is_redirected_no_longer_counts_as_its_pages_load() {
        let posted = || sent("load", "main", "POST", RequestKind::Document);
        assert!(world_after([posted()]).posted_loads.contains("load"));
        let redirected = world_after([posted(), sent("load", "main", "GET", RequestKind::Document)]);
        assert_eq!((redirected.posted_loads.len(), redirected.writes), (0, 1));
    }

    #[test]
    fn a_removed_frame_takes_its_inner_frames_and_their_requests_along() {
        let world = world_after([
            BrowserEvent::FrameAttached { frame: "outer".into(), parent: Some("main".into()) },
            BrowserEvent::FrameAttached { frame: "inner".into(), parent: Some("outer".into()) },
            sent("1", "inner", "GET", RequestKind::Fetch),
            sent("2", "main", "GET", RequestKind::Fetch),
            BrowserEvent::FrameRemoved { frame: "outer".into() },
        ]);
        assert!(world.frames.is_empty());
        assert_eq!(world.requests.keys().collect::<Vec<_>>(), ["2"]);
    }

    #[test]
    fn exceptions_do_not_crowd_out_an_error_page() {
        let exceptions = (0..2 * EVIDENCE_KEPT).map(|nth| BrowserEvent::Exception(nth.to_string()));
        let kind = RequestKind::Document;
        let answer = BrowserEvent::Answered { request: "load".into(), frame: "main".into(), kind, status: 503 };
        let world = world_after(exceptions.chain([sent("load", "main", "GET", kind), answer]));
        assert!(matches!(world.incidents.back(), Some((_, Incident::ErrorPage { status: 503, .. }))));
    }
}

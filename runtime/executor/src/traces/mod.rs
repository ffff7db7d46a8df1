//! Traces. A flow's is gathered in memory, and written when the flow ends, once its secrets are known.

mod redacting;
mod writing;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use yam_driver::{History, PageCopy};
use yam_formats::Time;
use yam_formats::config::request::Method;
use yam_formats::plan::value::text_of;
use yam_formats::run::StepResult;
use yam_formats::run::trace::{Frame, Request, TracedStep, View};

pub(crate) use self::writing::TraceFolder;

/// Of one flow. Past it, the pages of the earliest steps are dropped, since a failure comes last.
const MOST_BYTES_OF_PAGES: usize = 48 << 20;
const MOST_BYTES_OF_FILES: usize = 32 << 20;
const LARGEST_FILE: usize = 4 << 20;
const MOST_REQUESTS: usize = 2000;

pub(crate) struct Tracer {
    pub history: History,
    steps: Vec<TracedStep>,
    /// What was seen of the steps that have no result yet, by their ids and starts.
    sights: BTreeMap<(String, Time), Sight>,
    /// As JSON. One that had to be dropped is empty.
    documents: Vec<Arc<str>>,
    place_of: HashMap<Arc<str>, usize>,
    bytes_of_pages: usize,
    files: Vec<(String, Vec<u8>)>,
    pub known_files: HashSet<String>,
    bytes_of_files: usize,
    notes: Vec<&'static str>,
}

/// What a trace keeps of a step besides its result.
#[derive(Default)]
pub(crate) struct Sight {
    pub view: Option<View>,
    pub values: BTreeMap<String, String>,
    /// The named request that the step has sent itself.
    pub request: Option<(Method, String)>,
}

impl Tracer {
    pub(crate) fn new() -> Self {
        Self {
            history: History::keeping(MOST_REQUESTS),
            steps: Vec::new(),
            sights: BTreeMap::new(),
            documents: Vec::new(),
            place_of: HashMap::new(),
            bytes_of_pages: 0,
            files: Vec::new(),
            known_files: HashSet::new(),
            bytes_of_files: 0,
            notes: Vec::new(),
        }
    }

    fn note(&mut self, note: &'static str) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub(crate) fn keep_page(&mut self, copy: PageCopy, is_before: bool) -> View {
        for (address, bytes) in copy.files {
            if bytes.len() > LARGEST_FILE || self.bytes_of_files + bytes.len() > MOST_BYTES_OF_FILES {
                self.note("Some images, fonts or style sheets were too large to keep.");
            } else if !bytes.is_empty() && !self.known_files.contains(&address) {
                self.bytes_of_files += bytes.len();
                self.files.push((address.clone(), bytes));
            }
            self.known_files.insert(address);
        }
        let frames =
            copy.documents.into_iter().map(|(json, holder)| Frame { document: self.keep_document(json), holder });
        View { frames: frames.collect(), element: copy.element, is_before }
    }

    fn keep_document(&mut self, json: String) -> usize {
        if let Some(place) = self.place_of.get(json.as_str()) {
            return *place;
        }
        self.bytes_of_pages += json.len();
        for place in 0..self.documents.len() {
            if self.bytes_of_pages <= MOST_BYTES_OF_PAGES {
                break;
            }
            let dropped = std::mem::take(&mut self.documents[place]);
            self.bytes_of_pages -= dropped.len();
            self.place_of.remove(&dropped);
            self.note("The pages were too large to keep them all, so the earliest steps have none.");
        }
        let json = Arc::<str>::from(json);
        self.place_of.insert(json.clone(), self.documents.len());
        self.documents.push(json);
        self.documents.len() - 1
    }

    pub(crate) fn keep_sight(&mut self, result: &StepResult, sight: Sight) {
        self.sights.insert((result.step_id.clone(), result.started_at), sight);
    }

    /// Adds the step, if anything was seen of it.
    pub(crate) fn add(&mut self, result: &StepResult) {
        let Some(Sight { view, mut values, request }) =
            self.sights.remove(&(result.step_id.clone(), result.started_at))
        else {
            return;
        };
        values.extend(result.captured.iter().map(|(name, value)| (format!("{{{name}}}"), text_of(value))));
        let own_request = request.map(|(method, url)| Request {
            at: result.started_at,
            method: method.to_string(),
            url,
            status: None,
            failure: None,
            ms: Some(result.ended_at.millis() - result.started_at.millis()),
            is_call: true,
            request_body: None,
            response_body: None,
        });
        self.steps.push(TracedStep {
            step_id: result.step_id.clone(),
            file: result.file.clone(),
            line: result.line,
            text: result.title(),
            status: result.status,
            started_at: result.started_at,
            ended_at: result.ended_at,
            message: result.failure.as_ref().map(|failure| failure.message.clone()),
            view,
            values,
            requests: own_request.into_iter().collect(),
            console: Vec::new(),
        });
    }
}

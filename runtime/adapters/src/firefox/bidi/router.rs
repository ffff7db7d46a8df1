//! Hands each event to the session whose tab or frame it is about.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use yam_formats::plan::value::text_of;

use super::{Owner, documents, network};
use crate::connect::connection::{Connection, Event, Listener};
use crate::web::protocol::Error;

const MOST_EARLY_EVENTS: usize = 200;

#[derive(Default)]
pub(crate) struct Router(Mutex<Routes>);

#[derive(Default)]
struct Routes {
    by_user_context: HashMap<String, Arc<Owner>>,
    by_frame: HashMap<String, Arc<Owner>>,
    /// Firefox may tell of a tab or a frame before it has announced it.
    early: VecDeque<(String, Value)>,
}

fn frame_of(event: &Value) -> &str {
    event["context"].as_str().or(event["source"]["context"].as_str()).unwrap_or_default()
}

impl Router {
    pub(in crate::firefox) fn claim(&self, owner: &Arc<Owner>) {
        self.0.lock().by_user_context.insert(owner.user_context.clone(), owner.clone());
    }

    pub(in crate::firefox) fn release(&self, owner: &Arc<Owner>) {
        let mut routes = self.0.lock();
        routes.by_user_context.remove(&owner.user_context);
        routes.by_frame.retain(|_, other| !Arc::ptr_eq(other, owner));
    }
}

impl Routes {
    fn frame_created(&mut self, connection: &Connection, created: &Value) {
        let frame = frame_of(created);
        let Some(owner) = self.by_user_context.get(&text_of(&created["userContext"])).cloned() else { return };
        self.by_frame.insert(frame.to_owned(), owner.clone());
        documents::attach(&owner, connection, created);
        for (method, event) in std::mem::take(&mut self.early) {
            self.deliver(connection, method, event);
        }
    }

    fn deliver(&mut self, connection: &Connection, method: String, event: Value) {
        let frame = frame_of(&event);
        match self.by_frame.get(frame) {
            Some(owner) if method.starts_with("network.") => network::hear(owner, connection, &method, event),
            Some(owner) => documents::hear(owner, connection, frame, &method, &event),
            None => {
                if self.early.len() == MOST_EARLY_EVENTS {
                    self.early.pop_front();
                }
                self.early.push_back((method, event));
            }
        }
    }
}

impl Listener for Router {
    fn hear(&self, connection: &Connection, event: &Event) {
        let Some(fields) = event.read::<Value>() else { return };
        let mut routes = self.0.lock();
        match event.method {
            "browsingContext.contextCreated" => routes.frame_created(connection, &fields),
            "script.realmDestroyed" => {
                // Firefox never answers a call whose document has gone.
                let realm = text_of(&fields["realm"]);
                routes.by_user_context.values().for_each(|owner| documents::forget_realm(owner, &realm));
                routes.early.retain(|(_, early)| early["source"]["realm"] != realm);
                connection.abandon(&realm, &Error::DocumentGone);
            }
            method => routes.deliver(connection, method.to_owned(), fields),
        }
    }

    fn disconnected(&self) {
        self.0.lock().by_user_context.values().for_each(|owner| owner.world.change(|world| world.is_gone = true));
    }
}

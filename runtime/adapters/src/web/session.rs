//! What one session in a browser remembers between calls.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use tokio::time::Instant;
use yam_driver::{Button, Quiet, Ref, Result};
use yam_formats::config::Config;
use yam_formats::run::storage::Origin;

use super::keys::Modifiers;
use super::protocol::{Point, Protocol};
use super::world::SharedWorld;
use crate::http::Jar;

pub(crate) struct WebSession {
    pub(super) protocol: Box<dyn Protocol>,
    pub(super) world: Arc<SharedWorld>,
    pub(super) attributes: Attributes,
    /// The tabs that the session has been in, the current one last.
    pub(super) visited: Vec<String>,
    /// The frames that it has entered, outermost first.
    pub(super) frames: Vec<EnteredFrame>,
    pub(super) mouse: Mouse,
    /// The modifier keys that are held down.
    pub(super) modifiers: Modifiers,
    /// The latest action's token, which tells its guard reports from those of other actions.
    pub(super) last_token: u64,
    pub(super) last_action: LastAction,
    /// When the page was last given a key, a press or a script.
    pub(super) last_input: Instant,
    /// When the last action that the page can react to began.
    pub(super) last_input_began: Instant,
    /// How many loads had ended when the page was last given time to draw.
    pub(super) loads_drawn: u64,
    /// What the action in flight is waiting for, to be named if its time runs out.
    pub(super) waiting_for: Option<&'static str>,
    /// Each origin's storage, as last read.
    pub(super) origins: BTreeMap<String, Origin>,
    /// The cookies of named requests.
    pub(super) jar: Jar,
}

/// Which attributes the page script reports.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Attributes {
    test_ids: Vec<String>,
    ignored: Vec<String>,
}

impl Attributes {
    pub(crate) fn of(config: &Config) -> Self {
        let lower = |names: &[String]| names.iter().map(|name| name.to_lowercase()).collect();
        Self {
            test_ids: lower(&config.bindings.test_id_attributes),
            ignored: lower(&config.bindings.ignore_attributes),
        }
    }
}

pub(super) struct LastAction {
    pub began: Instant,
    /// How much of what the action set off is known to have ended.
    pub quiet: Option<Quiet>,
}

pub(super) struct EnteredFrame {
    pub id: String,
    /// The frame's element in its parent frame.
    pub element: Ref,
    /// The name by which the frame is found again if the page replaces it.
    pub name: String,
}

#[derive(Default)]
pub(super) struct Mouse {
    pub at: Point,
    /// The channel whose coordinates `at` is in.
    pub channel: String,
    pub held: Option<Button>,
    /// The element that the button was last held down on.
    pub pressed: Option<Ref>,
}

impl WebSession {
    /// Starts in a blank tab. The protocol must already be keeping `world` up to date.
    pub(crate) async fn open(
        protocol: Box<dyn Protocol>,
        world: Arc<SharedWorld>,
        attributes: Attributes,
    ) -> Result<Self> {
        let mut session = Self {
            protocol,
            world,
            attributes,
            visited: Vec::new(),
            frames: Vec::new(),
            mouse: Mouse::default(),
            modifiers: Modifiers::empty(),
            last_token: 0,
            last_action: LastAction { began: Instant::now(), quiet: Some(Quiet::Page) },
            last_input: Instant::now(),
            last_input_began: Instant::now(),
            loads_drawn: 0,
            waiting_for: None,
            origins: BTreeMap::new(),
            jar: Jar::default(),
        };
        session.visited = vec![session.new_tab().await?];
        Ok(session)
    }

    pub(crate) fn expect_successor(&self, is_expected: bool) {
        self.world.change(|world| world.has_a_successor = is_expected);
    }

    pub(super) fn is_midway(&self) -> bool {
        !self.modifiers.is_empty() || self.mouse.held.is_some()
    }
}

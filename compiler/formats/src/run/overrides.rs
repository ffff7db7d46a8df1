//! What steps have changed about one user's browser, and the errors that its pages have had. A checkpoint keeps both.

use serde::{Deserialize, Serialize};

use crate::config::PageErrorKind;
use crate::config::request::Method;
use crate::emulation::Emulation;
use crate::is_false;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Overrides {
    /// Oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mocks: Vec<Mock>,
    #[serde(skip_serializing_if = "is_false")]
    pub is_offline: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub emulation: Option<Emulation>,
}

impl Overrides {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether a page would be the same under both.
    pub fn have_the_effect_of(&self, other: &Self) -> bool {
        let in_force = |overrides: &Self| {
            let mocks = overrides.mocks.iter().filter(|mock| !mock.has_ended);
            Self { mocks: mocks.map(|mock| Mock { is_used: false, ..mock.clone() }).collect(), ..overrides.clone() }
        };
        in_force(self) == in_force(other)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mock {
    /// The story and the line that set it up.
    pub story: String,
    pub line: u32,
    pub method: Option<Method>,
    pub pattern: String,
    pub effect: MockEffect,
    pub is_used: bool,
    /// `Stop mocking` has ended it. It is kept only because nothing has used it.
    pub has_ended: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MockEffect {
    Text { status: u16, body: String },
    File { status: u16, path: String },
    Fail,
    Delay { seconds: f64 },
}

impl Mock {
    /// The texts that may hold a secret.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let own = match &mut self.effect {
            MockEffect::Text { body: text, .. } | MockEffect::File { path: text, .. } => Some(text),
            MockEffect::Fail | MockEffect::Delay { .. } => None,
        };
        [&mut self.pattern].into_iter().chain(own)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PageError {
    pub kind: PageErrorKind,
    pub message: String,
}

//! A binding file: how one element is found on each page where it was recorded.

pub mod healing;
pub mod recording;

mod text;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{SCHEMA_VERSION, Time, is_false, spelled};

/// Element id to its binding.
pub type Store = BTreeMap<String, Binding>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Binding {
    pub schema_version: String,
    pub id: String,
    pub phrases: Vec<String>,
    pub entries: Vec<Entry>,
}

impl Binding {
    pub fn new(id: &str) -> Self {
        Self { schema_version: SCHEMA_VERSION.into(), id: id.into(), phrases: Vec::new(), entries: Vec::new() }
    }

    /// Where the binding of `id` is kept, below the store's folder.
    pub fn path(id: &str) -> String {
        format!("{}.yaml", id.replace('.', "/"))
    }

    /// Adds the entry in place of any for the same page. One that only has a phrase yields to no better one.
    pub fn keep(&mut self, phrase: &str, entry: Entry) {
        if let Err(index) = self.phrases.binary_search_by(|known| known.as_str().cmp(phrase)) {
            self.phrases.insert(index, phrase.to_owned());
        }
        match self.entries.iter_mut().find(|other| other.has_same_place(&entry)) {
            Some(other) if entry.is_phrase_only() && !other.is_phrase_only() => {}
            Some(other) => {
                let replaced = std::mem::replace(other, entry);
                if other.previous.is_empty() {
                    other.succeed(replaced);
                }
            }
            None => self.entries.push(entry),
        }
    }

    /// Whether a recording has seen the element on the entry's page.
    pub fn was_seen_at(&self, entry: &Entry) -> bool {
        self.entries.iter().any(|other| other.has_same_place(entry) && !other.is_phrase_only())
    }

    pub fn is_password(&self) -> bool {
        self.entries.iter().any(|entry| entry.fingerprint.attrs.get("type").is_some_and(|kind| kind == "password"))
    }

    pub fn never_seen(&self) -> bool {
        self.entries.iter().all(Entry::is_phrase_only)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Entry {
    pub context: Context,
    pub candidates: Vec<Candidate>,
    #[serde(default)]
    pub fingerprint: Fingerprint,
    #[schemars(with = "String")]
    pub recorded_at: Time,
    pub verified: bool,
    pub provenance: Provenance,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub previous: Vec<Previous>,
}

impl Entry {
    /// Keeps what it replaces, unless that was only a phrase or found the element in the same ways.
    pub fn succeed(&mut self, replaced: Self) {
        let is_worth_keeping = !replaced.is_phrase_only() && replaced.candidates != self.candidates;
        let Self { candidates, fingerprint, provenance, previous, .. } = replaced;
        self.previous = previous;
        self.previous.extend(is_worth_keeping.then_some(Previous { candidates, fingerprint, provenance }));
    }

    pub fn is_phrase_only(&self) -> bool {
        self.candidates.iter().all(|candidate| candidate.by == By::Phrase)
    }

    /// Every text that the page says, and that may therefore hold a placeholder or a secret.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        const STRUCTURAL: [&str; 7] = ["class", "type", "role", "href", "id", "name", Fingerprint::ICON];
        let Fingerprint { name, text, attrs, neighbours, traits, look_alikes, .. } = &mut self.fingerprint;
        let worded = attrs.iter_mut().filter(|(key, _)| !STRUCTURAL.contains(&key.as_str())).map(|(_, value)| value);
        let of_print =
            name.iter_mut().chain([text]).chain(worded).chain(&mut neighbours.before).chain(&mut neighbours.after);
        let traits = traits.iter_mut().chain(look_alikes.iter_mut().flatten().flatten());
        let traits = traits.filter(|(key, _)| key.is_text()).map(|(_, value)| value);
        self.candidates.iter_mut().flat_map(Candidate::texts_mut).chain(of_print).chain(traits)
    }

    pub fn has_same_place(&self, other: &Self) -> bool {
        let (own, other) = (&self.context, &other.context);
        (own.platform, &own.pattern, &own.signs) == (other.platform, &other.pattern, &other.signs)
    }
}

spelled! {
    Platform { Web = "web", Mobile = "mobile", Desktop = "desktop", Process = "process" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Context {
    pub pattern: String,
    /// The shape of the surroundings when recorded. Replay never compares it.
    pub hash: String,
    pub platform: Platform,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewport: Option<[u32; 2]>,
    /// The phrase's [signs](crate::plan::phrase::signs), where phrases that differ only in them share an id.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub signs: String,
    /// The element was there before the page's scripts had set it up, so a replay lets the page finish first.
    #[serde(default, rename = "lateScripts", skip_serializing_if = "is_false")]
    pub late_scripts: bool,
}

spelled! {
    #[derive(Default)]
    By {
        WebMcp = "webmcp", TestId = "testid", AutomationId = "automationId", Id = "id", #[default] Role = "role",
        Label = "label", Placeholder = "placeholder", Name = "name", AltText = "altText", Title = "title",
        Text = "text", Css = "css", Xpath = "xpath", ControlPath = "controlPath",
        AccessibilityId = "accessibilityId", ResourceId = "resourceId", Coords = "coords", Phrase = "phrase",
        /// The phrase is held against the page as it is drawn, and what it finds is compared with the fingerprint.
        Layout = "layout",
    }
}

/// One way to find an element. Where the phrase has references, its texts hold them as placeholders.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Candidate {
    pub by: By,
    pub score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attribute: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exact: Option<bool>,
    /// From 0; -1 is the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nth: Option<i32>,
    /// What the element is inside, outermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub within: Vec<Container>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub param_map: Option<BTreeMap<String, String>>,
}

impl Candidate {
    /// Whether it finds an element by its place alone.
    pub fn is_positional(&self) -> bool {
        let value = self.value.as_deref().unwrap_or_default();
        let has_index = || value.split('[').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        match self.by {
            By::Css => value.contains(":nth-"),
            By::Xpath | By::ControlPath => has_index(),
            other => other == By::Coords,
        }
    }

    /// Every text in it that may hold a placeholder.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let within = self.within.iter_mut().flat_map(|it| [&mut it.title, &mut it.containing]);
        let value = (!matches!(self.by, By::Css | By::Xpath | By::ControlPath | By::Phrase)).then_some(&mut self.value);
        [&mut self.name].into_iter().chain(value).chain(within).flatten()
    }
}

/// A row, form, card or section around an element. All that is given must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Container {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// What kind of thing it is, where it has no role.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub css: Option<String>,
    /// Its accessible name, or the heading that it starts with or follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub containing: Option<String>,
    /// The heading of the column that holds that text. It counts only while the table has such a column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// Without headings, which of how many cells holds it. It counts only while the row has that many.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<[usize; 2]>,
    /// Its heading holds it. That counts only while it has a heading.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub headed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nth: Option<i32>,
}

/// What the element looked like, to know it again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Fingerprint {
    pub tag: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub attrs: BTreeMap<String, String>,
    pub text: String,
    pub neighbours: Neighbours,
    pub role_path: Vec<String>,
    #[serde(rename = "box")]
    pub rect: [f64; 4],
    pub index: u32,
    /// Whether others with the same role and name stood beside it.
    #[serde(skip_serializing_if = "is_false")]
    pub twinned: bool,
    /// What the fields above do not say.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub traits: Traits,
    /// The elements that were most like it, each by what set it apart. `None` if nobody looked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub look_alikes: Option<Vec<Traits>>,
}

impl Fingerprint {
    /// Among the attributes, the words that tell what its icon shows.
    pub const ICON: &str = "icon";
}

impl Trait {
    /// Whether it is something that the page says, and so may hold a value or a secret.
    pub fn is_text(self) -> bool {
        matches!(
            self,
            Self::Name | Self::Caption | Self::Label | Self::Record | Self::Section | Self::Before | Self::After
        )
    }
}

pub type Traits = BTreeMap<Trait, String>;

spelled! {
    /// One thing by which healing compares elements.
    Trait {
        Role = "role", Type = "type", Name = "name",
        /// Its tooltip or placeholder.
        Caption = "caption",
        /// The heading of its column, or the text that labels it by standing at it.
        Label = "label",
        /// What its icon shows, where Yam knows the shape.
        Icon = "icon",
        /// What its icon draws.
        Shape = "shape",
        /// Short digests of the other elements of its kind that were on the page.
        Bystanders = "bystanders",
        /// What led from the phrase to it, unless somebody had to point at it.
        FoundBy = "foundBy",
        TestId = "testid", Id = "id",
        /// Its `name` attribute.
        Field = "field",
        Address = "href",
        /// What its `data-` attributes say, where no other element's say the same.
        Data = "data",
        /// The words in its classes and icons that few other elements have.
        Marks = "marks",
        /// What its row or card says.
        Record = "record",
        /// The heading that it is under.
        Section = "section",
        /// The words in the ids, classes and landmarks around it.
        Region = "region",
        Before = "before", After = "after", At = "at", Size = "size",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Neighbours {
    pub before: Vec<String>,
    pub after: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Provenance {
    pub model: String,
    pub prompt_version: String,
    #[schemars(with = "String")]
    pub at: Time,
    pub tokens_in: u64,
    pub tokens_out: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_read: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
}

impl Provenance {
    /// For a choice that cost no tokens.
    pub fn free(model: &str, prompt_version: &str) -> Self {
        Self {
            model: model.to_owned(),
            prompt_version: prompt_version.to_owned(),
            at: Time::now(),
            tokens_in: 0,
            tokens_out: 0,
            digest: None,
            cache_read: None,
            cost_usd: None,
        }
    }
}

/// An entry that a repair or another recording replaced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Previous {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Candidate>,
    pub fingerprint: Fingerprint,
    pub provenance: Provenance,
}

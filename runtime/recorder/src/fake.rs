//! Answers every phrase from a file, for tests and measurements.

use async_trait::async_trait;
use serde::Deserialize;
use yam_driver::{Fault, Ref, Surface};
use yam_executor::{Ask, ElementPicker, Pick};
use yam_formats::bindings::{By, Candidate, Provenance};
use yam_formats::run::{Failure, FailureClass};
use yam_formats::{Problem, collapsed, counted, disk};

pub struct Fake {
    answers: Vec<ListedChoice>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ListedChoice {
    phrase: String,
    role: Option<String>,
    name: Option<String>,
    /// Which of several matches is meant, from 0.
    nth: Option<usize>,
    css: Option<String>,
}

fn key(phrase: &str) -> String {
    yam_formats::plan::phrase::without_article(&collapsed(phrase)).to_lowercase()
}

impl Fake {
    /// Reads the file of answers. `path` is relative to the project.
    pub fn open(root: &std::path::Path, path: Option<&str>) -> Result<Self, Problem> {
        let bad = |message: String| {
            let next = r#"name a JSON Lines file in `record.answers`, with lines like {"phrase": "the Save button", "role": "button", "name": "Save"}"#;
            Problem::usage("bad-answers", message, next)
        };
        let path = path.ok_or_else(|| bad("the `fake` gateway has no answers".to_owned()))?;
        let text = disk::read_text(&root.join(path)).map_err(|error| bad(format!("cannot read {path}: {error}")))?;
        let read = |(line, number): (&str, usize)| match serde_json::from_str(line) {
            Ok(ListedChoice { role: None, name: None, css: None, .. }) => {
                Err(bad(format!("{path}:{number} has no `role`, `name` or `css`")))
            }
            Ok(answer) => Ok(answer),
            Err(error) => Err(bad(format!(
                "{path}:{number}: {}",
                error.to_string().split(" at line ").next().unwrap_or_default()
            ))),
        };
        let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        Ok(Self { answers: lines.map(read).collect::<Result<_, _>>()? })
    }
}

impl ListedChoice {
    async fn elements(&self, ask: Ask<'_>, surface: &mut dyn Surface) -> Result<(usize, Option<Ref>), Fault> {
        if let Some(css) = &self.css {
            let nth = self.nth.and_then(|nth| nth.try_into().ok());
            let located = surface
                .screen()?
                .locate(&[Candidate { by: By::Css, value: Some(css.clone()), nth, ..Candidate::default() }])
                .await?;
            let matches = located.matches.into_iter().next().unwrap_or_default();
            return Ok((matches.count, matches.found.first().map(|brief| brief.handle)));
        }
        let nodes = ask.tree.elements().map(|at| &ask.tree[at]);
        let fitting = nodes.filter(|node| {
            self.role.as_ref().is_none_or(|role| role == node.role_or_generic())
                && self.name.as_ref().is_none_or(|name| ask.phrase.fill(name) == node.label())
        });
        let fitting: Vec<_> =
            fitting.skip(self.nth.unwrap_or_default()).take(self.nth.map_or(usize::MAX, |_| 1)).collect();
        Ok((fitting.len(), fitting.first().and_then(|node| node.handle)))
    }
}

#[async_trait]
impl ElementPicker for Fake {
    async fn pick(&self, ask: Ask<'_>, surface: &mut dyn Surface) -> Result<Pick, Fault> {
        let phrase = &ask.target.phrase;
        let refusal =
            |message| Failure::new(FailureClass::Locator, message).next("mend the file that `record.answers` names");
        let mut refused = Pick::Nothing(refusal(format!("there is no answer for {phrase}")));
        // A phrase may have an answer for each page.
        for answer in self.answers.iter().filter(|answer| key(&answer.phrase) == key(phrase)) {
            refused = match answer.elements(ask, surface).await? {
                (1, Some(element)) => {
                    return Ok(Pick::Pointed(element, Provenance::free("fake:answers", "f-1").into()));
                }
                (0, _) => Pick::Nothing(refusal(format!("the answer for {phrase} fits nothing on the page"))),
                (count, _) => {
                    return Ok(Pick::Unsure(refusal(format!(
                        "the answer for {phrase} fits {}",
                        counted(count, "element")
                    ))));
                }
            };
        }
        Ok(refused)
    }
}

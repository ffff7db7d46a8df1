//! Checks of what a table or a list holds: how many, which texts, and in what order.

use yam_driver::{Probe, Ref, Tree};
use yam_formats::plan::step::{ListTest, Listing, Noun, Op, Order, Set};
use yam_formats::plan::value::{ValueRef, items_of, text_of};
use yam_formats::run::{Failure, FailureClass};
use yam_formats::{collapsed, counted, near};
use yam_matching::layout::contents::{Called, NoColumn, column_in, records_in};

use super::predicates::holds_between;
use super::sets::{Members, members};
use super::verdict::CheckVerdict;
use crate::Failed;
use crate::attempt::{Memo, Retry, Wait};
use crate::resolve::{Lookup, Sought};
use crate::step::session::Session;
use crate::values::ordering::{Sorting, sorting};

const MOST_SHOWN: usize = 12;

fn unclear(message: String) -> Retry {
    Retry::Again(Failure::new(FailureClass::Assertion, message))
}

fn nodes_of(tree: &Tree, container: usize, noun: Noun, place: &str) -> Result<Vec<usize>, Retry> {
    let called = match noun {
        Noun::Row => Called::Rows,
        Noun::Item => Called::Items,
        Noun::Card => Called::Cards,
        _ => return Ok(members(tree, noun).into_iter().filter(|at| tree.below(container).contains(at)).collect()),
    };
    records_in(tree, container, called).ok_or_else(|| {
        unclear(format!("{place} is no table or list, and is not made of alike blocks, so its {noun}s cannot be told"))
    })
}

fn cells_of(tree: &Tree, container: usize, name: &str, place: &str) -> Result<Vec<usize>, Retry> {
    column_in(tree, container, name).map_err(|why| {
        unclear(match why {
            NoColumn::Missing(headings) if headings.is_empty() => format!("{place} has no column headings"),
            NoColumn::Missing(headings) => {
                format!(
                    "{place} has no column \"{name}\", but {}",
                    near::listed(headings.iter().map(String::as_str), "and")
                )
            }
            NoColumn::Several => format!("{place} has more than one column \"{name}\""),
            NoColumn::Ragged => format!("a row of {place} has no cell under \"{name}\""),
        })
    })
}

impl Session {
    /// The set's members as a person would count them, or their cells in a column.
    pub(crate) async fn contents_of(
        &mut self,
        set: &Set,
        column: Option<&str>,
        container: Option<&Sought<'_>>,
        memo: &mut Memo,
        wait: Wait,
    ) -> Result<Members, Retry> {
        let place = container.map_or("the page", |sought| &sought.target.phrase).to_owned();
        let container = match container {
            Some(sought) => match self.look_for(sought, memo, wait).await? {
                // A list with nothing in it has no height.
                Lookup::Hidden(_) if column.is_none() => {
                    return Ok(Members {
                        noun: set.of,
                        place,
                        container: None,
                        tree: Tree::default(),
                        nodes: Vec::new(),
                    });
                }
                lookup => Some(lookup.into_element()?.handle),
            },
            None => None,
        };
        // A table's headings may be outside the element that holds its rows.
        let tree = self.screen()?.tree(if column.is_some() { None } else { container }).await?;
        let root = container.map_or(Some(0), |handle| tree.find(handle)).filter(|root| *root < tree.nodes.len());
        let root = root.ok_or(Retry::Stale)?;
        let nodes = match column {
            Some(name) => cells_of(&tree, root, name, &place)?,
            None => nodes_of(&tree, root, set.of, &place)?,
        };
        Ok(Members { noun: set.of, place, container, tree, nodes })
    }

    /// How many members there are, if all of them are drawn.
    pub(crate) async fn count_of(&mut self, members: &Members) -> Result<usize, Retry> {
        let (place, verdict) = self.unless_partly_drawn(members, CheckVerdict::new(true, "")).await?;
        if verdict.holds() { Ok(members.nodes.len()) } else { Err(unclear(format!("{place} {}", verdict.seen))) }
    }

    pub(super) async fn judge_holds(
        &mut self,
        members: &Members,
        op: Op,
        number: &ValueRef,
    ) -> Result<CheckVerdict, Retry> {
        let wanted = self.values().count(number)?.into();
        let drawn = members.nodes.len();
        let more_would_change_nothing = matches!(op, Op::AtLeast | Op::Gt) && holds_between(op, drawn as f64, wanted);
        let count = if more_would_change_nothing { drawn } else { self.count_of(members).await? };
        Ok(CheckVerdict::new(
            holds_between(op, count as f64, wanted),
            format!("has {}", counted(count, members.noun.as_str())),
        ))
    }

    pub(super) async fn judge_listing(
        &mut self,
        listing: &Listing,
        container: Option<&Sought<'_>>,
        memo: &mut Memo,
        wait: Wait,
    ) -> Result<(String, CheckVerdict), Retry> {
        let column = listing.column.as_ref().map(|name| self.values().text(name)).transpose()?;
        let members = self.contents_of(&listing.set, column.as_deref(), container, memo, wait).await?;
        self.count_of(&members).await?;
        let handles: Vec<Ref> = members.nodes.iter().filter_map(|at| members.tree[*at].handle).collect();
        let probe = Probe { text: true, notation: matches!(listing.test, ListTest::Sorted(_)), ..Probe::default() };
        let readings = self.screen()?.read_all(&handles, &probe).await?;
        if readings.len() != members.nodes.len() {
            return Err(unclear(format!("the {}s of {} cannot be read one by one", members.noun, members.place)));
        }
        let texts: Vec<&str> = readings.iter().map(|reading| reading.text.first().map_or("", String::as_str)).collect();
        let verdict = match &listing.test {
            ListTest::Is(expected) => {
                let expected = self.expected_texts(expected)?;
                // An item often has a button or a badge beside its name.
                let says = |nth: usize, text: &String| {
                    let mut parts = members.tree.below(members.nodes[nth]).filter(|at| members.tree[*at].is_visible());
                    readings[nth].text.contains(text)
                        || (!text.is_empty() && parts.any(|at| members.tree[at].text == *text))
                };
                let is_same =
                    expected.len() == texts.len() && expected.iter().enumerate().all(|(nth, text)| says(nth, text));
                CheckVerdict::new(is_same, format!("has {}", self.listed(&texts)))
            }
            ListTest::Sorted(order) => self.judge_order(texts, *order, readings.first().and_then(|it| it.notation)),
        };
        let name = column.map_or(members.place.clone(), |name| format!("the column \"{name}\" of {}", members.place));
        Ok((name, verdict))
    }

    /// A value that is a list stands for its items.
    fn expected_texts(&self, written: &[ValueRef]) -> Result<Vec<String>, Failed> {
        let mut texts = Vec::new();
        for value in written {
            texts.extend(items_of(&self.values().value(value)?).iter().map(|item| collapsed(&text_of(item))));
        }
        Ok(texts)
    }

    fn judge_order(&self, mut texts: Vec<&str>, order: Order, notation: Option<yam_driver::Notation>) -> CheckVerdict {
        // Applications put blanks first or last, and often draw them as a dash.
        texts.retain(|text| text.contains(char::is_alphanumeric));
        if texts.len() < 2 {
            return CheckVerdict::cannot_be_judged(format!(
                "has {}, which is too few to have an order",
                self.listed(&texts)
            ));
        }
        match sorting(&texts, order, notation) {
            Sorting::InOrder => CheckVerdict::new(true, format!("has {}", self.listed(&texts))),
            Sorting::BrokenAt(at) => {
                let [first, second] = [texts[at], texts[at + 1]].map(|text| self.values().quoted(text));
                CheckVerdict::new(false, format!("has {first} before {second}"))
            }
            Sorting::Unclear(why) => CheckVerdict::cannot_be_judged(format!("{why}: {}", self.listed(&texts))),
        }
    }

    fn listed(&self, texts: &[&str]) -> String {
        let mut shown: Vec<String> = texts.iter().take(MOST_SHOWN).map(|text| self.values().quoted(text)).collect();
        shown.extend((texts.len() > MOST_SHOWN).then(|| format!("{} more", texts.len() - MOST_SHOWN)));
        if shown.is_empty() { "nothing".to_owned() } else { shown.join(", ") }
    }
}

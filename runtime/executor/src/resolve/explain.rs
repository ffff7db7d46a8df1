//! Says why an element was not found: what was looked for, what was there instead, and what to try next.

use yam_driver::{Located, Matches, Tree};
use yam_formats::bindings::{By, Candidate, Container, Entry};
use yam_formats::plan::step::Target;
use yam_formats::run::{Failure, FailureClass};
use yam_formats::{counted, near, shortened};
use yam_matching::describe::naming;
use yam_matching::ground::absence::Doubt;
use yam_matching::ground::{Grounding, Phrase, Use, ground};
use yam_matching::locate::pattern;

use crate::Failed;

const LOOK_ALIKES_SHOWN: usize = 5;
const CLOSEST_SHOWN: usize = 3;
const SAY_WHICH: &str = "say which one in the flow, then run `yam record --all`";

fn not_found(message: String) -> Failed {
    Failure::new(FailureClass::Locator, message)
}

pub(crate) fn never_recorded(target: &Target) -> Failed {
    not_found(format!("{} has not been recorded", target.phrase)).next("run `yam record --all`")
}

pub(crate) fn recorded_elsewhere(target: &Target, entries: &[Entry], url: &str) -> Failed {
    let pages = near::joined(entries.iter().map(|entry| entry.context.pattern.clone()).collect(), "and");
    not_found(format!("{} was not recorded on this page", target.phrase))
        .finding("recorded on", pages)
        .finding("this page", pattern::of(url, false, &[]))
        .next("if this is the right page, run `yam record --all`; if not, an earlier step did not lead where it should")
}

pub(crate) fn only_one_element(target: &Target, role: &str) -> Failed {
    not_found(format!("a {role} has one element, `the {role}`, and not {}", target.phrase))
        .next(format!("write `The {role} should contain \"…\"`"))
}

/// Why the selector that `targets.yaml` gives did not find one element.
pub(crate) fn by_selector(target: &Target, css: &str, matches: &Matches) -> Failed {
    let found = if matches.is_malformed { "not a CSS selector".to_owned() } else { outcome(matches) };
    not_found(format!("cannot find {} by its selector", target.phrase))
        .finding(format!("css {}", shortened(css, 60)), found)
        .next("correct its `css` in targets.yaml")
}

pub(crate) fn not_visible(target: &Target) -> Failed {
    not_found(format!("{} is on the page but not visible", target.phrase))
}

pub(crate) fn doubtful_absence(target: &Target, tree: &Tree, doubt: Doubt) -> Failed {
    let unseen = format!("cannot tell whether {} is there, since no recording has seen it", target.phrase);
    let next = "give its exact name in quotes, or record a flow in which it shows";
    let failure = Failure::new(FailureClass::Assertion, unseen).next(next);
    match doubt {
        Doubt::NoNameOrKind => failure.finding("its phrase", "gives neither an exact name nor a kind of element"),
        Doubt::OneOfItsKind(node) => failure.finding("it could be", naming::describe(&tree[node])),
    }
}

pub(crate) fn unrepeatable(target: &Target, described: &str) -> Failed {
    not_found(format!("{} is {described}, but nothing about it would find it again", target.phrase))
        .next("give the element a label or a `data-testid`, or name the row or section that it is in")
}

/// Why a phrase was not bound. Finding phrases that would work takes time, so it is done only `in_detail`.
pub fn refusal(
    tree: &Tree,
    target: &Target,
    phrase: &Phrase,
    purpose: Use,
    grounding: &Grounding,
    in_detail: bool,
) -> Box<Failure> {
    let (failure, about, others) = match grounding {
        Grounding::Several(tied) => {
            let failure = not_found(format!("{} could be any of {} elements", target.phrase, tied.len()));
            (failure.next(SAY_WHICH), "one is", tied.iter().copied().take(LOOK_ALIKES_SHOWN).collect())
        }
        _ if in_detail
            && matches!(ground(&tree.uncovered(), phrase, purpose), Grounding::One(found) if found.is_certain()) =>
        {
            return not_visible(target);
        }
        _ => {
            let failure = not_found(format!("nothing on the page is {}", target.phrase));
            let closest = if in_detail { naming::closest(tree, phrase, CLOSEST_SHOWN) } else { Vec::new() };
            (
                failure.next("reword the step to name what the page shows, then run `yam record --all`"),
                "closest",
                closest,
            )
        }
    };
    if !in_detail {
        return failure;
    }
    others.into_iter().fold(failure, |failure, other| failure.finding(about, naming::mention(tree, other, purpose)))
}

/// Why an entry's candidates did not do.
pub(crate) fn unresolved(
    target: &Target,
    sought: &Phrase,
    purpose: Use,
    entry: &Entry,
    located: &Located,
    has_look_alikes: bool,
    tree: Option<&Tree>,
) -> Failed {
    let phrase = &target.phrase;
    let is_hidden = located.matches.iter().take(2).any(|matches| matches.hidden > 0 && matches.count == 0);
    let mut failure = match (has_look_alikes, is_hidden) {
        (true, _) => not_found(format!("{phrase} now has look-alikes, and none was chosen")).next(SAY_WHICH),
        (false, true) => not_visible(target),
        (false, false) => not_found(format!("cannot find {phrase}")).next("if the page has changed, run `yam heal`"),
    };
    for (candidate, matches) in entry.candidates.iter().zip(&located.matches) {
        failure = failure.tried(candidate.clone(), described(candidate), outcome(matches));
    }
    let Some(tree) = tree else { return failure };
    let (about, others): (_, Vec<usize>) =
        match located.matches.iter().find(|matches| has_look_alikes && matches.count > 1) {
            Some(matches) => (
                "one is",
                matches.found.iter().filter_map(|brief| tree.find(brief.handle)).take(LOOK_ALIKES_SHOWN).collect(),
            ),
            None => ("closest", naming::closest(tree, sought, if is_hidden { 0 } else { 1 })),
        };
    others.into_iter().fold(failure, |failure, other| failure.finding(about, naming::mention(tree, other, purpose)))
}

fn outcome(matches: &Matches) -> String {
    match (matches.count, matches.found.first(), matches.hidden) {
        (0, _, 0) => "no match".to_owned(),
        (0, _, hidden) => format!("{}, hidden", counted(hidden, "match")),
        (1, Some(other), _) => {
            format!("1 match, but another element: {} \"{}\"", other.role, shortened(&other.name, 50))
        }
        (several, ..) => counted(several, "match"),
    }
}

fn described(candidate: &Candidate) -> String {
    let value = shortened(candidate.value.as_deref().unwrap_or_default(), 60);
    let own = match (candidate.by, &candidate.role, &candidate.name) {
        (By::Role, Some(role), Some(name)) => format!("{role} named \"{}\"", shortened(name, 60)),
        (By::Role, Some(role), None) => role.clone(),
        (By::Layout, ..) => "its place on the page".to_owned(),
        (By::TestId, ..) => format!("test id \"{value}\""),
        (By::Css, ..) if value == ":scope" => String::new(),
        (By::Css | By::Xpath, ..) => format!("{} {}", candidate.by, value.trim_start_matches(":scope ")),
        (by, ..) => format!("{by} \"{value}\""),
    };
    let place = |container: &Container| {
        let kind = container.role.as_ref().or(container.css.as_ref()).map_or("", String::as_str);
        let title = container.title.iter().map(|title| format!(" \"{title}\""));
        let text = container.containing.iter().map(|text| format!(" containing \"{text}\""));
        let column = container.column.iter().map(|heading| format!(" under \"{heading}\""));
        let cell = container.cell.iter().map(|[place, _]| format!(" in cell {place}"));
        let part = column.chain(cell).chain(container.headed.then(|| " in its heading".to_owned()));
        kind.to_owned() + &title.chain(text).chain(part).collect::<String>() + &place_number(container.nth)
    };
    let parts = [own + &place_number(candidate.nth)].into_iter().chain(candidate.within.iter().rev().map(place));
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" in ")
}

fn place_number(nth: Option<i32>) -> String {
    nth.map(|nth| if nth < 0 { " (last)".to_owned() } else { format!(" (no. {})", i64::from(nth) + 1) })
        .unwrap_or_default()
}

/// The failure of a step whose element, which its caller pointed at, is gone.
pub(crate) fn gone() -> Failed {
    not_found("the element is no longer on the page".to_owned())
}

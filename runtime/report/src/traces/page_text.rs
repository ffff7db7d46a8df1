//! What a copied page says, line by line, with its controls and what they hold.

use yam_formats::run::trace::{Document, Node, Place, View};
use yam_formats::{collapsed, shortened};

const MOST_LINES: usize = 300;
const LONGEST_LINE: usize = 400;
/// The elements that go on in the line of what is around them.
const INLINE: &str = "#shadow a abbr b bdi button cite code em i img input kbd label mark option output s select slot small \
    span strong sub sup svg td textarea th time u";
/// Follows the step's element.
const POINTER: &str = "◀";

fn attribute<'n>(node: &'n Node, name: &str) -> Option<&'n str> {
    node.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
}

pub(super) fn opening_tag(node: &Node) -> String {
    let attributes = node.attributes.iter().map(|(name, value)| format!(" {name}={:?}", shortened(value, 80)));
    shortened(&format!("<{}{}>", node.tag.as_deref().unwrap_or_default(), attributes.collect::<String>()), LONGEST_LINE)
}

/// What stands before and after an element's content.
fn brackets(node: &Node) -> (String, &'static str) {
    let name =
        attribute(node, "aria-label").or(attribute(node, "alt")).map(|name| format!(" {name:?}")).unwrap_or_default();
    let state = if attribute(node, "disabled").is_some() { " disabled" } else { "" };
    match (node.tag.as_deref().unwrap_or_default(), attribute(node, "type")) {
        ("input", Some(kind @ ("checkbox" | "radio"))) => {
            (format!(" [{kind}{name}{state} {}", if node.checked { "on" } else { "off" }), "] ")
        }
        ("input" | "textarea", _) => {
            (format!(" [field{name}{state}: {}", node.value.as_deref().unwrap_or_default()), "] ")
        }
        (tag @ ("button" | "select"), _) => (format!(" [{tag}{name}{state}: "), "] "),
        ("img", _) if !name.is_empty() => (format!(" [image{name}"), "] "),
        ("td" | "th", _) => (String::new(), " | "),
        (tag, _) if INLINE.split(' ').any(|inline| inline == tag) => (String::new(), ""),
        _ => ("\n".to_owned(), "\n"),
    }
}

fn text_of(document: &Document, marked: Option<usize>) -> String {
    let mut text = String::new();
    // The open elements, each with what closes it.
    let mut open: Vec<(usize, &str)> = Vec::new();
    let close = |text: &mut String, (place, closing): (usize, &str)| {
        text.extend([if Some(place) == marked { POINTER } else { "" }, closing]);
    };
    let mut is_left_out = vec![false; document.nodes.len()];
    for (place, node) in document.nodes.iter().enumerate() {
        let is_unchosen = node.tag.as_deref() == Some("option") && !node.checked;
        let is_inside_one = node.parent.is_some_and(|parent| is_left_out.get(parent) == Some(&true));
        is_left_out[place] = node.hidden || is_unchosen || is_inside_one || node.tag.as_deref() == Some("style");
        if is_left_out[place] {
            continue;
        }
        while let Some(ended) = open.pop_if(|(outer, _)| Some(*outer) != node.parent) {
            close(&mut text, ended);
        }
        match &node.text {
            Some(own) => text += &own.replace('\n', " "),
            None => {
                let (opening, closing) = brackets(node);
                text += &opening;
                open.push((place, closing));
            }
        }
    }
    open.into_iter().rev().for_each(|ended| close(&mut text, ended));
    text
}

pub(super) fn lines(view: &View, documents: &[Document]) -> Vec<String> {
    let mut lines = Vec::new();
    for (frame, document) in
        view.frames.iter().enumerate().filter_map(|(at, it)| Some((at, documents.get(it.document)?)))
    {
        if frame > 0 {
            lines.push(format!("(in the frame {})", shortened(&document.url, 200)));
        }
        let marked = view.element.and_then(|Place { frame: own, node }| (own == frame).then_some(node));
        let text = text_of(document, marked);
        lines
            .extend(text.lines().map(|line| shortened(&collapsed(line), LONGEST_LINE)).filter(|line| !line.is_empty()));
        if document.is_cut {
            lines.push("(the rest of this page was too large to keep)".to_owned());
        }
    }
    if lines.len() > MOST_LINES {
        // The part around the step's element is the one to keep.
        let start = lines.iter().position(|line| line.contains(POINTER)).unwrap_or(0).saturating_sub(MOST_LINES / 2);
        let left_out = lines.len() - MOST_LINES.min(lines.len() - start);
        lines = lines.into_iter().skip(start).take(MOST_LINES).collect();
        lines.push(format!("({left_out} more lines are in the report)"));
    }
    lines
}

//! Which elements each noun can mean. A kind is a hard constraint: an option is never `the Publish button`.

mod drawn;

use yam_driver::{Node, State, roles};
use yam_formats::plan::noun::Noun;

use crate::features::stable;
use crate::vocabulary::words;

/// How well an element is of a kind, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    No,
    /// People call it that, though it is something else, as a link may be called a button. It needs its name.
    Loose,
    /// It is drawn as one, or a class says that it is one.
    Drawn,
    /// Its role or its tag says so.
    Exact,
}

/// Whether a node is one of the things that `Every NOUN …` and `There should be N NOUN` speak of. Only roles count.
pub fn is_member(noun: Noun, node: &Node) -> bool {
    let role = node.role.as_str();
    match noun {
        Noun::Control => roles::is_control(role) && !matches!(role, "option" | "treeitem"),
        Noun::Text => !node.label().is_empty() || node.value.as_ref().is_some_and(|value| !value.is_empty()),
        Noun::Element => node.handle.is_some(),
        _ => roles_of(noun).contains(&role),
    }
}

fn roles_of(noun: Noun) -> &'static [&'static str] {
    match noun {
        Noun::Button => &["button"],
        Noun::Link => &["link"],
        Noun::Field => &["textbox", "searchbox", "combobox", "spinbutton", "slider"],
        Noun::Box => &["textbox", "searchbox", "combobox", "spinbutton", "checkbox"],
        Noun::Checkbox => &["checkbox", "switch", "menuitemcheckbox"],
        Noun::Radio => &["radio", "menuitemradio"],
        Noun::Switch => &["switch", "checkbox"],
        Noun::Select => &["combobox", "listbox"],
        Noun::Slider => &["slider"],
        Noun::Option => &["option"],
        Noun::Options => &["listbox"],
        Noun::Tab => &["tab"],
        Noun::Menu => &["menu"],
        Noun::MenuItem => &["menuitem", "menuitemcheckbox", "menuitemradio"],
        Noun::Item => &["listitem", "menuitem", "option", "treeitem"],
        Noun::Tree => &["tree", "treegrid"],
        Noun::TreeItem => &["treeitem"],
        Noun::Image => &["img"],
        Noun::Heading => &["heading"],
        Noun::Header | Noun::TopBar => &["banner"],
        Noun::ColumnHeader => &["columnheader"],
        Noun::Row => &["row"],
        Noun::Cell => &["cell", "gridcell", "columnheader", "rowheader"],
        Noun::Table => &["table", "grid", "treegrid"],
        Noun::List => &["list", "listbox"],
        Noun::Form => &["form", "search"],
        Noun::Dialog | Noun::Drawer => &["dialog", "alertdialog"],
        Noun::Tooltip => &["tooltip"],
        Noun::Card => &["article"],
        Noun::Section => &["region", "group", "tabpanel"],
        Noun::Toolbar => &["toolbar"],
        Noun::Sidebar => &["complementary"],
        Noun::Footer => &["contentinfo"],
        Noun::Navigation => &["navigation", "menubar"],
        Noun::Message => &["alert", "status"],
        Noun::Progress => &["progressbar"],
        Noun::Terminal => &["terminal"],
        _ => &[],
    }
}

fn tags_of(noun: Noun) -> &'static [&'static str] {
    match noun {
        Noun::TextArea => &["textarea"],
        Noun::Canvas => &["canvas"],
        Noun::Form => &["form"],
        Noun::Frame => &["iframe", "frame"],
        Noun::Section => &["section", "fieldset"],
        Noun::Sidebar => &["aside"],
        Noun::Footer => &["footer"],
        Noun::Label => &["label"],
        _ => &[],
    }
}

/// A canvas, or an SVG that is too large for an icon.
pub(crate) fn is_drawing(node: &Node) -> bool {
    const LARGEST_ICON: f64 = 64.5;
    node.tag == "canvas" || node.tag == "svg" && node.rect[2].min(node.rect[3]) > LARGEST_ICON
}

/// The noun that Yam writes for an element.
pub(crate) fn noun_for(node: &Node) -> Noun {
    use Noun::*;
    const WRITTEN: [Noun; 31] = [
        Button,
        Link,
        Slider,
        Radio,
        Switch,
        Field,
        List,
        MenuItem,
        TreeItem,
        Option,
        Tab,
        Menu,
        Item,
        Tree,
        Image,
        Heading,
        Header,
        ColumnHeader,
        Row,
        Cell,
        Table,
        Form,
        Dialog,
        Tooltip,
        Frame,
        Card,
        Section,
        Toolbar,
        Sidebar,
        Footer,
        Navigation,
    ];
    let is_it =
        |noun: &Noun| roles_of(*noun).contains(&node.role.as_str()) || tags_of(*noun).contains(&node.tag.as_str());
    match node.role.as_str() {
        _ if node.tag == "select" => Select,
        _ if is_drawing(node) && !roles::is_control(&node.role) && node.role != "img" => Canvas,
        _ if node.attr("type") == "file" || node.is(State::Editable) => Field,
        "checkbox" => Checkbox,
        "" if node.is(State::Clickable) => Button,
        _ => WRITTEN.into_iter().chain([Message, Progress, Terminal]).find(is_it).unwrap_or(Text),
    }
}

/// Whether an id or a class calls the element by this word. `card-title` is a title, and `MuiCard-root` a card.
pub(crate) fn is_called(node: &Node, word: &str) -> bool {
    class_that_calls(node, word).is_some() || ["id", "data-testid"].iter().any(|key| ends_in(node.attr(key), word))
}

pub(crate) fn class_that_calls<'n>(node: &'n Node, word: &str) -> Option<&'n str> {
    stable::classes(node.attr("class")).find(|class| ends_in(class, word) && !names_an_icon(class))
}

/// Such a class says what is pictured: `icon-chart` is no chart, and `fa-comment` no comment.
fn names_an_icon(class: &str) -> bool {
    const ICON_SETS: [&str; 9] = ["fa", "bi", "mdi", "pi", "ri", "ti", "lucide", "glyphicon", "anticon"];
    let words = words::of_identifier(class);
    let Some((last, before)) = words.split_last() else { return false };
    before.first().is_some_and(|first| ICON_SETS.contains(&first.as_str()))
        || before.last().is_some_and(|word| word == "icon") && last != "button"
}

fn ends_in(identifier: &str, word: &str) -> bool {
    let holds_it =
        identifier.as_bytes().windows(word.len().max(1)).any(|part| part.eq_ignore_ascii_case(word.as_bytes()));
    if !holds_it {
        return false;
    }
    let words = words::of_identifier(identifier);
    let last = words.iter().rfind(|it| *it == word || !matches!(it.as_str(), "root" | "wrapper" | "container" | "box"));
    // `errornote` and `messagelist` are two nouns run together.
    let is_compound = |last: &str| last.strip_prefix(word).is_some_and(|rest| matches!(rest, "note" | "list" | "box"));
    last.is_some_and(|last| last == word || is_compound(last))
}

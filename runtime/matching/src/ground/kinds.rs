//! The nouns that people call elements by, and what each can mean on a page.

use yam_driver::{Node, State, roles};

use crate::vocabulary::words;

#[derive(Debug)]
pub(crate) struct Kind {
    nouns: &'static str,
    /// Roles, `<tag`, and `:trait`.
    is: &'static str,
    /// What only looks the part, such as a link dressed as a button.
    may_be: &'static str,
    /// Words in an id or class that make an element one.
    marks: &'static str,
}

const fn kind(nouns: &'static str, is: &'static str, may_be: &'static str, marks: &'static str) -> Kind {
    Kind { nouns, is, may_be, marks }
}

#[rustfmt::skip]
const KINDS: &[Kind] = &[
    kind("button", "button :dressed", "link menuitem tab switch radio :clickable", ""),
    kind("link,hyperlink", "link", "button menuitem tab :clickable", ""),
    kind("field,input,text field,text box,textbox,input field,editor,picker",
        "textbox searchbox spinbutton combobox slider :editable :file", "listbox", ""),
    kind("textarea,text area", "<textarea", "textbox :editable", ""),
    kind("box", "textbox searchbox spinbutton combobox checkbox :editable", "listbox switch :area", "box card panel"),
    kind("checkbox,check box,tickbox", "checkbox menuitemcheckbox", "switch", ""),
    kind("radio,radio button", "radio menuitemradio", "", ""),
    kind("switch,toggle", "switch checkbox", "button link :clickable", ""),
    kind("select,dropdown,drop-down,combobox,selector,select box", "combobox listbox", "button link :clickable", ""),
    kind("option,suggestion,choice", "option radio menuitemradio", "menuitem checkbox listitem button link :clickable", ""),
    kind("suggestions,options,listbox,suggestion list,suggestions list", "listbox", "menu", "suggestions options"),
    kind("slider", "slider", "", ""),
    kind("rating", "slider radiogroup", "img", "rating"),
    kind("tab", "tab", "link button :clickable", ""),
    kind("menu", "menu menubar", "button menuitem link navigation list combobox :clickable", "menu"),
    kind("menu item,menu entry,menu option", "menuitem menuitemcheckbox menuitemradio", "link button option :clickable", ""),
    kind("item,entry", "listitem menuitem option treeitem", "link row article :clickable", "item entry"),
    kind("tree item,tree node", "treeitem", "listitem", ""),
    kind("tree", "tree treegrid", "list", "tree"),
    kind("icon,arrow", "button link :clickable", "img", ""),
    kind("image,picture,photo,logo,avatar", "img", "link", ""),
    kind("heading,title,headline", "heading", "<legend <caption", "title heading"),
    kind("header", "banner <header heading columnheader", "", "header"),
    kind("column header,column heading", "columnheader", "button link :clickable", ""),
    kind("row,line", "row", "listitem", "row"),
    kind("cell", "cell gridcell rowheader columnheader", "", ""),
    kind("table,grid", "table grid treegrid", "", "table"),
    kind("list", "list listbox", "table grid tree combobox :area", "list"),
    kind("form", "form <form search", ":area", ""),
    kind("dialog,modal,popup,pop-up", "dialog alertdialog", "", "modal dialog popup"),
    kind("drawer", "dialog", "complementary navigation", "drawer offcanvas"),
    kind("tooltip", "tooltip", "", "tooltip"),
    kind("frame,iframe", "<iframe <frame", "", ""),
    kind("card,tile", "article", "listitem :area", "card tile"),
    kind("section,panel,pane,area,region,group,column,block,widget,fieldset",
        "region group tabpanel <section <fieldset", "form list :area", "section panel pane column"),
    kind("toolbar", "toolbar", "", "toolbar"),
    kind("sidebar,side bar", "complementary <aside", "", "sidebar"),
    kind("footer", "contentinfo <footer", "", "footer"),
    kind("navigation,nav,navbar,navigation bar,top bar,menu bar", "navigation banner menubar <header", "", "nav navbar topbar menubar"),
    kind("message,alert,notice,notification,toast,error,warning,status,note",
        "alert status", ":text", "message messagelist alert notice notification toast error errornote errorlist warning status flash"),
    kind("banner", "alert status", ":text", "banner message alert notice notification warning flash"),
    kind("text,label,paragraph,caption", ":text", "link", ""),
    kind("spinner,loader,progress bar", "progressbar", "", "spinner loader loading"),
    kind("terminal", "terminal", "", "terminal"),
];

pub(crate) fn named(noun: &[String]) -> Option<&'static Kind> {
    let noun = noun.join(" ");
    KINDS.iter().find(|kind| kind.nouns.split(',').any(|other| other == noun))
}

/// The noun that Yam writes for an element.
pub(crate) fn noun_for(node: &Node) -> &'static str {
    let is_its_own = |kind: &&Kind| kind.is.split(' ').any(|what| !what.starts_with(':') && is_a(what, node));
    match (node.role.as_str(), node.tag.as_str()) {
        (_, "select") => "select",
        (_, "input") if node.attr("type") == "file" => "field",
        ("checkbox", _) => "checkbox",
        ("slider", _) => "slider",
        ("listbox", _) => "list",
        ("menuitem", _) => "menu item",
        ("columnheader", _) => "column header",
        _ if node.is(State::Editable) => "field",
        _ if node.is(State::Clickable)
            && !roles::is_control(&node.role)
            && !crate::layout::records::is_record(node) =>
        {
            "button"
        }
        _ => KINDS.iter().find(is_its_own).and_then(|kind| kind.nouns.split(',').next()).unwrap_or("text"),
    }
}

fn is_a(what: &str, node: &Node) -> bool {
    match what {
        "" => false,
        ":clickable" => node.is(State::Clickable),
        ":dressed" => {
            let is_styled = node.attr("class").split(' ').any(|class| matches!(class, "btn" | "button"));
            node.is_pressable() && (is_styled || !node.text.contains(char::is_alphabetic))
        }
        ":editable" => node.is(State::Editable),
        ":file" => node.tag == "input" && node.attr("type") == "file",
        ":text" => !node.text.is_empty() && !roles::is_control(&node.role),
        ":area" => !node.is_control() && node.is(State::Block) && !node.is_heading() && node.tag != "label",
        _ => what.strip_prefix('<').map_or(node.role == what, |tag| node.tag == tag),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Fit {
    No,
    Loose,
    Exact,
}

impl Kind {
    pub(crate) fn is_control(&self) -> bool {
        self.is.split(' ').next().is_some_and(|what| roles::is_control(what) || what == "<textarea")
    }

    /// Whether an element that is not of this kind would never be called so.
    pub(crate) fn is_definite(&self) -> bool {
        self.is_control() || self.is == "heading"
    }

    /// Whether one always shows words, so that no icon is one.
    pub(crate) fn is_worded(&self) -> bool {
        ["menuitem", "option", "columnheader"].iter().any(|role| self.is.starts_with(role))
    }

    /// Whether one is nothing without its words, as a message is.
    pub(crate) fn is_text(&self) -> bool {
        self.is.contains(":text") || self.may_be.contains(":text")
    }

    /// Whether the rows of a list are, or commonly each hold, one of these.
    pub(crate) fn repeats(&self) -> bool {
        let roles = ["row", "cell", "listitem", "treeitem", "option", "article", "link", "checkbox", ":text"];
        self.is.split(' ').next().is_some_and(|first| roles.contains(&first))
    }

    pub(crate) fn is_option(&self) -> bool {
        self.is.starts_with("option")
    }

    pub(crate) fn is_list(&self) -> bool {
        self.is.starts_with("list ")
    }

    /// Whether its title is what names it, as with a form or a card.
    pub(crate) fn is_container(&self) -> bool {
        self.may_be.contains(":area")
            || ["table", "dialog", "row", "toolbar", "listitem"].iter().any(|role| self.is.starts_with(role))
    }

    /// Whether an id or class makes an element one. `card-title` is a title, not a card.
    pub(crate) fn is_marked_by(&self, name: &str) -> bool {
        words::of_identifier(name).last().is_some_and(|last| self.marks.split(' ').any(|mark| words::same(mark, last)))
    }

    pub(crate) fn fit(&self, node: &Node) -> Fit {
        let is_marked =
            || node.attr("class").split_whitespace().chain([node.attr("id")]).any(|name| self.is_marked_by(name));
        let has_its_mark = || !self.marks.is_empty() && !roles::is_field(&node.role) && is_marked();
        if self.is.split(' ').any(|what| is_a(what, node)) || has_its_mark() {
            Fit::Exact
        } else if self.may_be.split(' ').any(|what| is_a(what, node)) {
            Fit::Loose
        } else {
            Fit::No
        }
    }
}

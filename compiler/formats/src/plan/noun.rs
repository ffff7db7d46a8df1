//! The kinds of element that sentences speak of. `syntax` has the words for each, and `matching` what each is on a page.

use crate::spelled;

spelled! {
    Noun {
        Control = "control", Button = "button", Link = "link", Field = "field", Row = "row", Cell = "cell",
        Heading = "heading", Item = "item", Tab = "tab", Checkbox = "checkbox", Text = "text", Element = "element",
        Option = "option",
        TextArea = "text area", Box = "box", Radio = "radio", Switch = "switch", Select = "select", Slider = "slider",
        Options = "options", Menu = "menu", MenuItem = "menu item", Tree = "tree", TreeItem = "tree item",
        Icon = "icon", Image = "image", Canvas = "canvas", Header = "header", ColumnHeader = "column header", Label = "label",
        Value = "value", Price = "price", Date = "date", Badge = "badge", Message = "message", Error = "error", Progress = "progress bar",
        Table = "table", List = "list", Form = "form", Dialog = "dialog", Drawer = "drawer", Tooltip = "tooltip",
        Frame = "frame", Card = "card", Section = "section", Toolbar = "toolbar", Sidebar = "sidebar",
        TopBar = "top bar", Navigation = "navigation", Breadcrumb = "breadcrumb", Pagination = "pagination",
        Footer = "footer", Terminal = "terminal",
    }
}

impl Noun {
    /// Those that `Every …` and `There should be …` take.
    pub const COUNTABLE: [Self; 13] = {
        use Noun::*;
        [Control, Button, Link, Field, Row, Cell, Heading, Item, Tab, Checkbox, Text, Element, Option]
    };

    /// Whether it is something that a person operates.
    pub fn is_control(self) -> bool {
        use Noun::*;
        let takes_a_value = matches!(self, Field | TextArea | Box | Checkbox | Radio | Switch | Select | Slider);
        takes_a_value || matches!(self, Control | Button | Link | Tab | Option | MenuItem | TreeItem | Icon)
    }

    /// Whether it is a figure, which a label usually names.
    pub fn is_value(self) -> bool {
        matches!(self, Self::Value | Self::Price | Self::Date)
    }

    /// Whether it is a part of the page that holds other things.
    pub fn is_container(self) -> bool {
        use Noun::*;
        matches!(
            self,
            Row | Item | Box | Table | List | Tree | Form | Dialog | Drawer | Card | Section | Toolbar | Options
        )
    }
}

//! Other words for the actions. A `noun` fact lets a form fit only an element of some kinds, where the kind decides
//! what the verb means.

use yam_formats::plan::step::Action::*;

use super::{Form, form};

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    form(Navigate, "+ ((Go/Navigate/Browse/Return/Head [back/directly] to | Open/Visit/Load | Start on/at) \
            ([the] [URL/page/address] <address:url> [page] | the (home page | homepage) {home=true}) [again])",
        "`Go to`", "Open /rooms"),
    form(Back, "+ ((Go/Navigate back | Return) to the previous page | (Go/Navigate back) [in the browser] \
            | (Click/Press/Use/Hit) the browser/browser's back button)",
        "`Go back`", "Use the browser's back button"),
    form(Refresh, "+ Refresh/Reload [the (browser/tab/window | current page | page again)]", "`Refresh the page`", "Reload"),

    form(Press, "+ Press/Hit ($key | [the] $arrow arrow [key]) [on the keyboard] [again] [$often] [in/on/inside <target> [$often]]",
        "`Press`, for a key that types no letter", "Press Enter"),
    form(TypeAndPress, "+ (Fill [in/out] <target> with <operand:value> | Type/Enter/Write/Input <operand:value> into/in <target>) \
            (and [then] | , [and] then) press/hit $key",
        "`Type` and then `Press`", r#"Fill the search field with "Oslo" and press Enter"#),
    form(SelectOption, "+ (Set/Change {noun=choice} <target> to <operand:label> | Move/Drag/Slide {noun=choice} <target> to <number:label> \
            | (Choose/Pick/Select) [the] [option] <operand:label> [option] in/from/for/on/as <target>)",
        "`Select`, where `Set` names a select, a dropdown or a slider", r#"Set the country dropdown to "Norway""#),
    form(SetChecked, "+ (Turn/Switch/Toggle ($onoff <target> | <target> [back] $onoff) | Set {noun=tickable} <target> to $onoff \
            | (Select/Choose/Pick/Enable/Mark {checked=true} | Deselect/Unselect/Disable {checked=false}) {noun=tickable} <target>)",
        "`Check` or `Uncheck`", "Turn on the newsletter switch"),
    form(Type, "+ (Set/Change/Update [the value of] <target> to <operand:value> \
            | (Type/Enter/Write/Input/Put | Type/Fill/Key in) [the text/value] <operand:value> into/in/inside/as/for <target> \
            | (Fill [in/out] | Replace the text/value/contents/content in/of) <target> with <operand:value> \
            | Clear <target> and type/enter <operand:value>)",
        "`Type`", r#"Set the city field to "Oslo""#),
    form(Clear, "+ ((Empty/Erase | Delete/Remove the text in/from) {noun=field} <target> \
            | Leave {noun=field} <target> empty/blank)", "`Clear`", "Empty the city field"),
    form(Upload, "+ Upload/Attach [the] [file/image/photo] <value:path> to/into/in/using/via/through/with <target>",
        "`Upload`", r#"Upload the file "id.png" using the photo field"#),

    form(Click, "+ (Click [on] <target> (and wait for the download [to complete/finish/start] | and download the file) \
            | Download the file from/with/using <target>) {from=download}",
        "`Click`, saving what that downloads", "Click the Export button and wait for the download"),
    form(SetExpanded, "+ (Open {expanded=true} | Close {expanded=false}) {noun=section} <target>",
        "`Expand` or `Collapse`, for a section", "Open the Shipping section"),
    form(Click, "+ ((Press/Hit/Push/Follow/Select/Choose/Pick) {noun=pressable} <target> [again | $often] \
            | Open {noun=opener} <target> | Toggle {noun=tickable} <target> | (Go/Switch/Navigate) to {noun=namedTab} <target> \
            | Click [on] <target> (again | once more) | Click in/into/inside {noun=field} <target> \
            | Focus [on] {noun=field} <target>)",
        "`Click`, where the kind of element leaves no doubt", "Press the Save button"),
    form(Dialog, "+ (Accept {answer=accept} | Dismiss/Reject/Cancel {answer=dismiss}) the (browser/browser's/native \
            [confirm/confirmation] dialog/alert/prompt | confirm/confirmation [dialog/prompt] | prompt)",
        "`Accept` or `Dismiss the dialog`", "Accept the confirmation dialog"),
    form(Click, "+ Close/Dismiss {noun=closable} <target> {part=Close}",
        "`Click the Close button in` a dialog, a drawer or a message", "Close the settings dialog"),
    form(Hover, "+ (Hover | Mouse over | Move/Hover the mouse/pointer/cursor over/to/onto) {noun=any} <target> [at $point]",
        "`Hover over`", "Move the mouse over the account menu"),
    form(DragTo, "+ (Drag [and drop] <target> (into/onto/to/over | and drop it on/onto/in/into) <target:target2> \
            | Drop {noun=any} <target> on/onto/into <target:target2>)",
        "`Drag`", "Drag and drop the Invoice card into the Paid list"),
    form(ScrollToBottom, "+ Scroll [all the way] (down to the [very] bottom/end | to the (very bottom | end)) [of the page]",
        "`Scroll to the bottom`", "Scroll down to the bottom"),
    form(ScrollToTop, "+ Scroll (back [up] | up) to the top [of the page]", "`Scroll to the top`", "Scroll back to the top"),
    form(ScrollIntoView, "+ Scroll (down/up to <target> | [down/up] until <target> (is visible | is in view | appears))",
        "`Scroll to`", "Scroll down to the reviews heading"),

    form(SwitchWindow, "+ Switch/Go/Return ([back] to the (original/first/main {which=main}) | to the (newly opened | new/popup) \
            {which=new}) [browser] tab/window",
        "`Switch to` a tab", "Switch back to the original tab"),
    form(SwitchUser, "+ (Switch/Continue/Act [back] (to/as) <value:user> | Switch [back] to [the] user <name:user>)",
        "`Switch to the user`", r#"Switch to "bob""#),
    form(ResizeWindow, "+ Resize/Set the (browser [window] | viewport/screen) [size] to <number:width> by/x <number:height> [pixels]",
        "`Resize the window`", "Set the viewport to 390x844"),
    form(Screenshot, "+ (Take/Capture/Save a screenshot [of the page] (named/called/as) <value:name> \
            | Capture a screenshot | Take/Capture a screenshot of the page)",
        "`Take a screenshot`", r#"Take a screenshot called "basket""#),
    form(Read, "+ $keep (the text/value in/from <target> {from=text} | the text shown/displayed in/on <target> {from=text} \
            | {noun=told} <target> {from=text}) $capture",
        "`Remember the text of`", "Remember the booking code as code"),
];

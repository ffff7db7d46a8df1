//! Every sentence of the language, declared once.
//!
//! | Notation | Means |
//! |---|---|
//! | `in/into`, `(go to \| open)` | a choice; the printer takes the first that fits |
//! | `[on]`, `(…)*` | optional; repeated |
//! | `Click` | a leading verb, which also has its third person |
//! | `<target>`, `<value:url>` | a slot, and the name of the fact that it fills |
//! | `{checked=true}` | a fact that these words state |
//! | `$state` | one of the [`RULES`] |
//! | `@be` | a verb that takes `not`; after `~` it is in the third person |
//! | `S => P` | `S should P`, `Expect S to P` and `Verify S P` |
//!
//! Where two forms fit a line, the earlier one wins.

use yam_formats::plan::step::Action;
use yam_formats::plan::step::Action::*;

pub struct Form {
    pub action: Action,
    pub pattern: &'static str,
    pub doc: &'static str,
    pub example: &'static str,
}

/// A part of a sentence that several forms share.
pub struct Clause {
    pub pattern: &'static str,
    pub doc: &'static str,
    pub example: &'static str,
}

const fn form(action: Action, pattern: &'static str, doc: &'static str, example: &'static str) -> Form {
    Form { action, pattern, doc, example }
}

const fn clause(pattern: &'static str, doc: &'static str, example: &'static str) -> Clause {
    Clause { pattern, doc, example }
}

#[rustfmt::skip]
pub const FORMS: &[Form] = &[
    form(Navigate, "(Go to | Open | Navigate to | Visit) [the] <value:url> [[home] page]",
        "Loads an address, which may be relative to the base URL.", r#"Go to "/rooms""#),
    form(Back, "(Go back | Click [on] the back button)",
        "Goes back in the browser's history.", "Go back"),
    form(Forward, "(Go forward | Click [on] the forward button)",
        "Goes forward in the browser's history.", "Go forward"),
    form(Refresh, "Refresh/Reload the page",
        "Loads the page again.", "Refresh the page"),

    form(Press, "(Press (<value:key> | the <value:key> key) | Tap the <value:key> key) [in/on <target>]",
        "Presses a key or a combination such as `Control+A`.", r#"Press "Enter" in the search field"#),
    form(KeyDown, "Hold down (the <value:key> key | [the] <value:key> [key])",
        "Keeps a key down for the steps that follow.", r#"Hold down the "Shift" key"#),
    form(KeyUp, "(Let go of (the <value:key> key | [the] <value:key> [key]) | Release the <value:key> key)",
        "Lets go of a key that is held down.", r#"Let go of the "Shift" key"#),
    form(Type, "(Type/Enter <value:value> into/in <target> | Fill [in/out] <target> with <value:value>)",
        "Replaces what a field holds, with real key presses.", r#"Type "Oslo" into the city field"#),
    form(Clear, "Clear <target>",
        "Empties a field.", "Clear the city field"),
    form(Submit, "Submit <target>",
        "Submits a form, or the form around an element.", "Submit the booking form"),
    form(Upload, "Upload/Attach <value:path> to/into <target>",
        "Chooses a file. The path is relative to the project.", r#"Upload "files/id.png" to the photo field"#),

    form(PressAndHold, "Press/Click and hold [on] <target>",
        "Presses the mouse button on an element and keeps it down.", "Press and hold the slider handle"),
    form(Release, "Release [the mouse over/on] <target>",
        "Lifts the mouse button over an element.", "Release the slider handle"),
    form(Click, "Click [on] <target> and save/remember the download as <name:capture> {from=download}",
        "Clicks, waits for the download, and captures the saved file's path.",
        "Click the Export button and save the download as report"),
    form(Click, "Use the <quoted:tool> site tool [with $arguments]",
        "Calls a tool that the page declares through WebMCP.", r#"Use the "book" site tool with room="Attic""#),
    form(Click, "Click/Tap [on] <target>",
        "Clicks an element.", "Click the Save button"),
    form(DoubleClick, "(Double-click | double Click) [on] <target>",
        "Double-clicks an element.", "Double-click the title cell"),
    form(RightClick, "(Right-click | right Click | Context-click | context Click) [on] <target>",
        "Clicks an element with the right button.", "Right-click the first row"),
    form(HoverAndClick, "(Hover over/on | Move to/over) <target> and click it",
        "Moves the pointer to an element, then clicks it.", "Hover over the account menu and click it"),
    form(Hover, "(Hover over/on | Move to/over) <target>",
        "Moves the pointer to an element.", "Hover over the account menu"),
    form(DragTo, "Drag <target> (onto | on to | to) <target:target2>",
        "Drags one element onto another.", "Drag the Invoice card onto the Paid list"),

    form(SelectOption, "Select $option in/from <target>",
        "Chooses an option by its label, its index from 0, or its value. A multi-select keeps what it had.",
        r#"Select "Norway" in the country select"#),
    form(DeselectAll, "(Deselect everything/all | Remove all selections) in/from <target>",
        "Empties a multi-select.", "Deselect everything in the extras select"),
    form(DeselectOption, "Deselect $option in/from <target>",
        "Takes one option out of a multi-select.", r#"Deselect "Parking" in the extras select"#),

    form(ScrollToTop, "Scroll to the top (of the page |)",
        "Scrolls the page to its top.", "Scroll to the top of the page"),
    form(ScrollToBottom, "Scroll to the bottom (of the page |)",
        "Scrolls the page to its bottom.", "Scroll to the bottom of the page"),
    form(ScrollIntoView, "Scroll (to <target> | <target> into view)",
        "Scrolls until an element is in view.", "Scroll to the reviews heading"),

    form(Sleep, "Wait/Sleep [for] <number:seconds> seconds/second/s",
        "Does nothing for a while. Steps wait by themselves, so this is seldom needed.", "Wait 2 seconds"),
    form(WaitFor, "Wait for the <value:request> API to answer <value:jsonPath> to $comparison {subject=api}",
        "Repeats a request until a value in its answer fits.",
        r#"Wait for the "job" API to answer "$.state" to be "done""#),
    form(WaitFor, "Wait (for $address to $comparison | until $address ~ $comparison)",
        "Waits, for as long as a step may take, on the URL or the title.", r#"Wait for the URL to contain "/done""#),
    form(WaitFor, "Wait (for the page to $page | until the page ~ $page)",
        "Waits, for as long as a step may take, until a text has come or gone.",
        r#"Wait for the page to not contain "Saving""#),
    form(WaitFor, "Wait (for <target> to $predicate | until <target> ~ $predicate) {subject=target}",
        "Waits, for as long as a step may take, on an element.", "Wait for the spinner to be hidden"),

    form(SwitchWindow, "Switch (to the new {which=new} | (back |) to the main {which=main}) tab/window",
        "Goes on in the tab that opened last, or in the first one.", "Switch to the new tab"),
    form(CloseOtherWindows, "Close the other tabs/windows",
        "Closes every tab but the current one.", "Close the other tabs"),
    form(SwitchFrame, "Switch (to the <quoted:frame> frame | (back |) to the main page {which=main})",
        "Goes on inside a frame, or back in the page itself.", r#"Switch to the "Payment" frame"#),
    form(ResizeWindow, "Resize/Set the window [size] to <number:width> by/x <number:height>",
        "Sets the size of the viewport.", "Resize the window to 390 by 844"),
    form(Quit, "Quit/Close/Exit the app/application",
        "Ends a terminal program. A browser refuses it.", "Quit the app"),
    form(Dialog, "(Accept {answer=accept} | Dismiss/Reject {answer=dismiss}) the dialog \
            [and (check it said | validate) <value:expected> {subject=dialog} {kind=text}]",
        "Answers the dialog that the step before opened, or else the next one.",
        r#"Accept the dialog and check it said "Delete it?""#),
    form(Dialog, "Answer the dialog with <value:text> {answer=accept}",
        "Types into a prompt and accepts it.", r#"Answer the dialog with "Autumn plan""#),

    form(Read, "Remember/Save the (page title {from=title} | (page |) URL {from=url}) as <name:capture>",
        "Captures the page's title or URL.", "Remember the page title as title"),
    form(Read, "Remember/Save the (text {from=text} | value {from=value} | <quoted:attribute> attribute \
            {from=attribute}) of <target> as <name:capture>",
        "Captures an element's text, value or attribute.", "Remember the text of the booking code as code"),
    form(Evaluate, "Run/Execute the script <value:script> [and remember/save the result as <name:capture> {from=result}]",
        "Runs JavaScript in the page. It may use `return` and `await`.",
        r#"Run the script "return history.length" and remember the result as depth"#),
    form(Screenshot, "Take a screenshot [named <value:name> | of <target>]",
        "Saves a picture in the run's folder.", r#"Take a screenshot named "basket""#),
    form(Api, "Call/Invoke/Hit the <value:request> API \
            [with the session cookies {cookies=true} | without cookies {cookies=false}] \
            [and remember/save (the response | <quoted:pick>) as <name:capture> {from=response}]",
        "Sends a request from `api/`, and may capture its answer or a JSON path in it.",
        r#"Call the "rooms" API and remember "$.rooms.length" as count"#),
    form(Invoke, "Run the <quoted:story> story [with $arguments] \
            [and remember/save <name:output> as <name:capture> {from=output}]",
        "Runs another story in the same session, and may capture one of its outputs.",
        r#"Run the "Book a room" story with guest="Mira" and remember code as booking"#),

    form(Expect, "$address => $comparison",
        "Checks the page's title or its full URL.", r#"The URL should contain "/rooms""#),
    form(Expect, "the page => $page",
        "Checks the visible text of the page, frames included.", r#"The page should contain "Thank you""#),
    form(Expect, "the page status => @be <operand:expected> {subject=page} {kind=status}",
        "Checks the HTTP status of the page. It lets the step before it lead to an error page.",
        "The page status should be 404"),
    form(Expect, "the dialog => $dialog",
        "Checks whether the last action opened a dialog.", "The dialog should be absent"),
    form(Expect, "the exit code => @be <operand:expected> {subject=page} {kind=exitCode}",
        "Waits for a terminal program to end, and checks its exit code.", "The exit code should be 0"),
    form(Expect, "there => @be (no {op=eq} {n=0} | at least <number:n> {op=gte} | at most <number:n> {op=lte} \
            | [exactly] <number:n> {op=eq}) $nouns $place {subject=set} {kind=count} {quantifier=count}",
        "Counts the visible elements of a kind.", "There should be at least 2 rows in the orders table"),
    form(Expect, "(every/each {quantifier=every} | all [[of] the] {quantifier=every} | (no | none of the) \
            {quantifier=no}) $noun $place => $predicate {subject=set}",
        "Checks all the elements of a kind. It fails when there are none.",
        "Every button in the toolbar should be enabled"),
    form(Expect, "<reference:left> => $relation",
        "Checks a capture, an input or a data value.", r#"{total} should be greater than 0"#),
    form(Expect, "<target> => $predicate {subject=target}",
        "Checks an element, again and again until it holds or time is up.", "The Save button should be enabled"),

    form(SetChecked, "(Check/Tick {checked=true} | Uncheck/Untick {checked=false}) <target>",
        "Sets a checkbox, switch or radio button. It clicks only if the state differs.", "Check the terms box"),
];

/// May follow any check or wait, to give it a limit of its own.
pub const OWN_LIMIT: &str = "[within <number:within> seconds/second]";

/// What can be said of an element.
#[rustfmt::skip]
pub const PREDICATES: &[Clause] = &[
    clause("@be $state", "It is in that state.", "be visible"),
    clause("(@say | @read) <value:expected> {kind=text}", "Its rendered text is exactly this.", r#"say "Booked""#),
    clause("@contain <value:expected> {kind=textContains}", "Its rendered text includes this.", r#"contain "Mira""#),
    clause("@match <value:expected> {kind=textMatches}",
        "Its rendered text fits a JavaScript regular expression.", r#"match "^BK-[0-9]+$""#),
    clause("$edge", "Its rendered text starts or ends with this.", r#"start with "BK-""#),
    clause("@have the value <value:expected> {kind=value}", "The field holds exactly this.", r#"have the value "2""#),
    clause("@have the <quoted:property> attribute <value:expected> {kind=attribute}",
        "The attribute is exactly this.", r#"have the "target" attribute "_blank""#),
    clause("@have the <quoted:property> style <value:expected> {kind=css}",
        "The computed style is exactly this.", r#"have the "cursor" style "pointer""#),
    clause("@have (a/an {negate=true} | no) (id {property=id} | name {property=name}) {kind=attribute} {expected=}",
        "It has, or lacks, an id or a name.", "have a name"),
    clause("@be a/an <value:expected> {kind=tag}", "Its tag is this.", r#"be an "h1""#),
    clause("@be at <number:n> , <number:n> {kind=location}", "Its top left corner is within a pixel.", "be at 40, 180"),
    clause("@be <number:n> by <number:n> {kind=size}", "Its width and height are within a pixel.", "be 100 by 36"),
    clause("@occupy <number:n> , <number:n> , <number:n> , <number:n> {kind=box}",
        "Its corner and size are within a pixel.", "occupy 40, 180, 100, 36"),
    clause("@support multiple selection {kind=multiSelect}", "It is a multi-select.", "support multiple selection"),
];

/// What may follow `Only if` or `Unless`.
#[rustfmt::skip]
pub const CONDITIONS: &[Clause] = &[
    clause("$address ~ $comparison", "On the URL or the title.", r#"the URL contains "/login""#),
    clause("the page ~ $page", "On the page's visible text.", r#"the page contains "Sold out""#),
    clause("<reference:left> ~ $relation", "On a value.", "{count} is greater than 3"),
    clause("<target:guarded> ~ $predicate {subject=target}", "On an element.", "the cookie banner is visible"),
];

/// The named parts of patterns. `$predicate` is any of the [`PREDICATES`], and `$noun` and `$nouns` any
/// [`Noun`](yam_formats::plan::step::Noun).
#[rustfmt::skip]
pub const RULES: &[(&str, &str)] = &[
    ("state", "visible {kind=visible} | hidden {kind=hidden} | enabled {kind=enabled} | disabled {kind=disabled} \
        | checked {kind=checked} | unchecked {kind=unchecked} | selected {kind=selected} | present {kind=present} \
        | absent {kind=absent} | empty {kind=empty} | focused {kind=focused} | expanded {kind=expanded} \
        | collapsed {kind=collapsed} | invalid {kind=invalid}"),
    ("address", "the (page title {about=title} | [page] URL {about=url}) {subject=page}"),
    ("comparison", "(@be | @equal | @say | @read) <operand:expected> {kind=text} \
        | @contain <operand:expected> {kind=textContains} | @match <value:expected> {kind=textMatches} | $edge"),
    ("edge", "(@start {edge=start} | @end {edge=end}) with <value:expected> {kind=textMatches}"),
    ("page", "(@contain {kind=textContains} | @match {kind=textMatches}) <value:expected> {subject=page}"),
    ("dialog", "@be (present {kind=present} | absent {kind=absent}) {subject=dialog}"),
    ("relation", "(((@be | @equal | @say) {op=eq} | @be greater than {op=gt} | @be less than {op=lt} \
        | @be at least {op=gte} | @be at most {op=lte} | @contain {op=contains} | @match {op=matches}) <operand:right> \
        | @be empty {op=eq} {right=}) {subject=scope} {kind=expr}"),
    ("place", "[on/in/of this/the page/screen/window | in/of/on <target>]"),
    ("option", "<value:label> | option <number:index> | the option with value <value:value>"),
    ("arguments", "$argument ((, [and] | and) $argument)*"),
    ("argument", "<name:argument> = <operand:given>"),
];

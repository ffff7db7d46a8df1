//! Every sentence of the language, declared once.
//!
//! | Notation | Means |
//! |---|---|
//! | `in/into`, `(go to \| open)` | a choice; the printer takes the first that fits |
//! | `[on]`, `(…)*` | optional; repeated |
//! | `Click` | a leading verb, which also has its third person |
//! | `<target>`, `<value:url>` | a slot, and the name of the fact that it fills |
//! | `<words:column>` | a name of one or more words, with quotes or without |
//! | `{checked=true}` | a fact that these words state |
//! | `$state` | one of the [`RULES`] |
//! | `@be` | a verb that takes `not`; after `~` it is in the third person |
//! | `+` | from here on, a wording that yields to a project's custom step |
//! | `'*'` | a sign that is no word |
//! | `S => P` | `S should P`, `Expect S to P`, `Verify S P`, and `S P` in the third person |
//!
//! Where two forms fit a line, the earlier one wins. `Check T` is tried last, since `Check` also starts an expectation.

mod actions;
mod calls;
mod checks;
mod contents;
mod device;
mod everyday_actions;
mod everyday_checks;
mod requests;
mod values;

use yam_formats::plan::step::Action;

pub struct Form {
    pub action: Action,
    pub pattern: &'static str,
    pub doc: &'static str,
    pub example: &'static str,
}

impl Form {
    /// Of the forms that one word can start, the lowest that fits is meant. A fixed subject wins over an element, and
    /// `Check the total is "3"` is a check before it is a tick.
    pub(crate) fn rank(&self) -> usize {
        ["<target> =>", "(Check/"].iter().position(|start| self.pattern.starts_with(start)).map_or(0, |at| at + 1)
    }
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

/// The forms that the manual lists under one heading.
pub struct Topic {
    pub name: &'static str,
    pub forms: &'static [Form],
    /// Its forms only say in other words what those of other topics do, so editors do not offer them.
    pub is_everyday: bool,
}

const fn topic(name: &'static str, forms: &'static [Form]) -> Topic {
    Topic { name, forms, is_everyday: false }
}

pub const TOPICS: &[Topic] = &[
    topic("device", device::FORMS),
    topic("actions", actions::FORMS),
    topic("values", values::FORMS),
    topic("calls", calls::FORMS),
    topic("requests", requests::FORMS),
    topic("contents", contents::FORMS),
    topic("checks", checks::FORMS),
    Topic { name: "everyday actions", forms: everyday_actions::FORMS, is_everyday: true },
    Topic { name: "everyday checks", forms: everyday_checks::FORMS, is_everyday: true },
];

pub fn forms() -> impl Iterator<Item = &'static Form> + Clone {
    TOPICS.iter().flat_map(|topic| topic.forms)
}

/// May follow any check or wait, to give it a limit of its own.
pub const OWN_LIMIT: &str = "[$within]";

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
    clause("$holds", "It has that many. Only a table's rows of data count, and only a list's own items.", "have 3 rows"),
    clause("@support multiple selection {kind=multiSelect}", "It is a multi-select.", "support multiple selection"),
    clause("+ @be ((greater/more/higher than | above/over) {op=gt} | (less/lower than | below/under) {op=lt} \
            | at least {op=gte} | at most {op=lte}) <operand:expected> {kind=number}",
        "The one number in it is so, as the page's language writes it.", "be greater than 100"),
    clause("+ @be (read-only/readonly {kind=readonly} | required {kind=required})", "The field is so.", "be read-only"),
];

/// Other words for what can be said of an element.
#[rustfmt::skip]
pub const EVERYDAY_PREDICATES: &[Clause] = &[
    clause("+ (@appear | @show up | @pop up | @be displayed/shown/showing | @become/@remain/@stay visible) \
            [on the page/screen] {kind=visible}",
        "`be visible`", "appear"),
    clause("+ (@disappear | @vanish | @go away | @have disappeared | @be gone/invisible | @become/@remain/@stay hidden) \
            [from the page/screen] {kind=hidden}",
        "`be hidden`", "disappear"),
    clause("+ (@exist {kind=present} | @be removed {kind=absent})", "`be present`, `be absent`", "exist"),
    clause("+ (@become/@remain/@stay $state | @be $state (again | by default) | @be visible on the page/screen {kind=visible})",
        "`be` in that state", "become enabled"),
    clause("+ ((@have/@get/@receive [the] [keyboard] focus) {kind=focused} | @be (blank/cleared {kind=empty} \
            | (ticked/pressed | [turned/switched/toggled] on) {kind=checked} | (unticked | [turned/switched/toggled] off) {kind=unchecked} \
            | (marked | flagged) [as] invalid {kind=invalid}))",
        "`be focused`, `empty`, `checked`, `unchecked` or `invalid`", "have focus"),
    clause("+ ((@be open/opened | @open) {kind=open} | (@be closed | @close) {kind=closed})",
        "A dialog, a drawer or a tooltip is visible or hidden. Anything else is expanded or collapsed.", "be open"),
    clause("+ (@show/@display/@include/@list/@mention [the text/message/error/warning] | @contain the text/message \
            | (@appear | @be shown/displayed) with the text/message) <value:expected> \
            {kind=textContains}",
        "`contain`", r#"show "Mira""#),
    clause("+ (@be [exactly | equal to] | @equal | @show/@display) <number:expected> {op=eq} {kind=number}",
        "The one number in it is this.", "show 3"),
    clause("+ (@be [equal/set to] | @be shown/displayed as | @differ from {negate=true} | @equal | @have [the] text | @say/@read/@be exactly | @say/@read | @change to) \
            <operand:expected> {kind=text}",
        "`say`", r#"be "Booked""#),
    clause("+ (@have <operand:expected> selected {kind=text} | (@have [the/a] value [of] | @be filled/prefilled/pre-filled [in] with) <operand:expected> {kind=value} \
            | @match the pattern/regex <value:expected> {kind=textMatches} | @begin with <value:expected> {edge=start} {kind=textMatches})",
        "`say`, `have the value`, `match`, `start with`", "have value 2"),
    clause("+ (@have [the/a/an] (placeholder [text] {property=placeholder} | alt [text] {property=alt} | href {property=href} \
            | attribute <quoted:property> [with value | set to | equal to]) | @link/@point to {property=href}) \
            <value:expected> {kind=attribute}",
        "`have the … attribute`", r#"link to "/rooms""#),
];

/// What may stand before a sentence, besides a guard.
#[rustfmt::skip]
pub const LEAD_INS: &[Clause] = &[
    clause("(Afterwards/Afterward [,] | (At the end [of the test/story/scenario] | After the test/story/scenario \
            | When finished/done | Regardless of the outcome) , | Cleanup:/Clean-up:/Teardown:) {afterwards=true}",
        "Puts the sentence off until the flow's own story has passed, failed or been stopped.", "Afterwards,"),
    clause("Repeat <count:times> times/time ,", "Performs the sentence that often.", "Repeat 3 times,"),
    clause("For each/every <name:item> in/of <reference:list> ,",
        "Performs the sentence for each item of a list.", "For each room in {data.rooms},"),
    clause("As (the main user {mainUser=true} | [the] [user] <value:user> [user] | [the] <name:user> [user]) ,", "Performs this one sentence as another user.", r#"As "bob","#),
];

/// What may follow `Only if` or `Unless`.
#[rustfmt::skip]
pub const CONDITIONS: &[Clause] = &[
    clause("$address ~ $comparison", "On the URL or the title.", r#"the URL contains "/login""#),
    clause("the page ~ $page", "On the page's visible text.", r#"the page contains "Sold out""#),
    clause("+ ([the text] <value:expected> ~ $appears | the text <value:expected> ~ $seen)",
        "The same.", r#""Sold out" appears"#),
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
    ("address", "the ((page title | + (browser/tab/document/window/page's title | browser tab title | title of the page)) {about=title} \
        | ([page] URL | + (current [page] URL | browser/page's URL | address bar)) {about=url}) {subject=page}"),
    ("comparison", "(@be | @equal | @say | @read) <operand:expected> {kind=text} \
        | (@contain | + @include) <operand:expected> {kind=textContains} | + @change to <value:expected> {kind=text} \
        | @match <value:expected> {kind=textMatches} | $edge"),
    ("edge", "(@start {edge=start} | @end {edge=end}) with <value:expected> {kind=textMatches}"),
    ("page", "(((@contain | + @contain/@have the text/message | + @show/@display/@say/@include/@mention [the text/message]) \
        {kind=textContains} | @match {kind=textMatches}) <value:expected> | $holds) {subject=page}"),
    ("appears", "(@appear | @show up | @be shown/displayed) [on the page/screen] {subject=page} {kind=textContains}"),
    ("disappears", "(@disappear | @vanish | @go away | @be gone) [from the page/screen] \
        {negate=true} {subject=page} {kind=textContains}"),
    ("seen", "@be (visible/present | hidden/absent {negate=true}) {subject=page} {kind=textContains}"),
    ("dialog", "@be (present {kind=present} | absent {kind=absent}) {subject=dialog}"),
    ("relation", "(((@be | @equal | @say | + (@be equal to | @be exactly | @read)) {op=eq} \
        | + @differ from {op=eq} {negate=true} \
        | (@be greater than | + @be (more/higher than | above/over)) {op=gt} \
        | (@be less than | + @be (lower than | below/under)) {op=lt} | @be at least {op=gte} | @be at most {op=lte} \
        | (@contain | + @include) {op=contains} | @match {op=matches} \
        | + (@start/@begin {edge=start} | @end {edge=end}) with {op=matches}) <operand:right> \
        | @be empty {op=eq} {right=}) {subject=scope} {kind=expr}"),
    ("place", "[on/in/of this/the page/screen/window | in/of/on <target>]"),
    ("option", "<value:label> | option <number:index> | the option with value <value:value>"),
    ("within", "within <number:within> (seconds/second | + s | + minutes/minute {withinUnit=minutes})"),
    ("method", "GET {method=GET} | POST {method=POST} | PUT {method=PUT} | PATCH {method=PATCH} \
        | DELETE {method=DELETE} | HEAD {method=HEAD} | OPTIONS {method=OPTIONS}"),
    ("answer", "and remember/save (the response | <quoted:pick>) $capture {from=response}"),
    ("requests", "[all/any/every/the] ([$method] (requests/request/calls/call to/for | responses/response from/to/for) | [$method]) <address:pattern>"),
    ("status", "[a/an/the] ([HTTP] status [code] [of] <count:status> | <number:status> [status/error/response] [code])"),
    ("mockbody", "(the file | the contents/content of [the file] | the fixture) <value:file> | (the body | [the] body/JSON/text |) <value:body> | file <value:file>"),
    ("field", "[the] [[query] parameter | field] <value:field> (being | = | equal/set to | as) <operand:fieldValue>"),
    ("seconds", "seconds/second/s | milliseconds/ms {secondsUnit=ms} | minutes/minute {secondsUnit=minutes}"),
    ("errors", "console/JavaScript/JS/script errors/error | errors in the [browser] console"),
    ("scheme", "dark {colorScheme=dark} | light {colorScheme=light}"),
    ("holds", "+ (@have | @contain | @show | @list) $amount [data/visible/list] $members {kind=holds}"),
    ("amount", "no {op=eq} {members=0} | [exactly/only] <count:members> {op=eq} | at least <count:members> {op=gte} \
        | at most <count:members> {op=lte} | more/greater than <count:members> {op=gt} \
        | fewer/less than <count:members> {op=lt}"),
    ("members", "$nouns | entries/entry/results/result/records/record {of=item} | cards/card {of=card} \
        | images/image {of=image}"),
    ("listed", "(@be | @read | @list) [exactly] <operand:entry> (, <operand:entry>)* [[,] and <operand:entry>] \
        [[,] in this/that order] {kind=list}"),
    ("order", "[in] (ascending/alphabetical {order=ascending} | descending {order=descending}) [order] \
        | (alphabetically | [from] (A to Z | low/lowest to high/highest | oldest to newest) | oldest/lowest first) \
        {order=ascending} | ([from] (Z to A | high/highest to low/lowest | newest to oldest) | newest/highest first) \
        {order=descending}"),
    ("file", "the [downloaded/exported] (file | download | PDF/CSV/JSON [file]) [<value:file>]"),
    ("baseline", "the $picture"),
    ("picture", "baseline/screenshot/snapshot/picture [image/screenshot]"),
    ("violations", "[serious [or critical] {impact=serious} | critical or serious {impact=serious} \
        | critical {impact=critical} | moderate {impact=moderate}] accessibility/a11y violations/issues/problems/errors \
        [except/ignoring <value:rule> ((, | and) <value:rule>)*] {kind=accessible}"),
    ("often", "+ (<count:times> times | twice {times=2})"),
    ("key", "<value:key> | the <value:key> key | [the] <key:key> [key]"),
    ("point", "[position/point] <number:x> , <number:y>"),
    ("modifier", "(Shift-click | 'Shift+click' | shift click) {held=Shift} \
        | (Control-click/Ctrl-click | 'Control+click' | 'Ctrl+click' | control/ctrl click) {held=Control} \
        | (Alt-click/Option-click | 'Alt+click' | alt click) {held=Alt} \
        | (Meta-click/Command-click/Cmd-click | 'Meta+click' | 'Cmd+click' | meta/cmd/command click) {held=Meta}"),
    ("should", "should/must | + should/must (still/now/then/also/eventually | no longer {negate=true} | never {negate=true}) \
        | + shouldn't/mustn't {negate=true}"),
    ("person", "I/we/they/he/she | the user"),
    ("seer", "$person ($should [not {negate=true}] | can | (do not | don't | cannot/can't) {negate=true} |) \
        | Expect [not {negate=true}] to | should [not {negate=true}]"),
    ("atmost", "(up to | [for] at most | [for] a maximum of) <number:within> (seconds/second/s | minutes/minute {withinUnit=minutes})"),
    ("onoff", "on {checked=true} | off {checked=false}"),
    ("arrow", "up {key=ArrowUp} | down {key=ArrowDown} | left {key=ArrowLeft} | right {key=ArrowRight}"),
    ("keep", "Remember/Save | + Store/Note/Record/Capture"),
    ("capture", "as [+ [the] secret {secret=true}] <name:capture>"),
    ("named", "[and $keep it] $capture | and call it <name:capture>"),
    ("dateunit", "days/day {unit=days} | weeks/week {unit=weeks} | months/month {unit=months} | years/year {unit=years}"),
    ("operator", "('+' | plus) {operator=plus} | ('-' | minus) {operator=minus} | ('*' | times) {operator=times} \
        | ('/' | divided by) {operator=over}"),
    ("arguments", "$argument ((, [and] | and) $argument)*"),
    ("argument", "<name:argument> = <operand:given>"),
];

//! Other words for the checks and waits.

use yam_formats::plan::step::Action::*;

use super::{Form, form};

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    form(Expect, "+ $seer see ([the] [text/message/error/warning/words] <value:expected> {kind=textContains} \
            ([[anywhere] on the page/screen] {subject=page} | in/on/inside/within <target> {subject=target}) \
            | $amount $members $place {kind=holds} {subject=page} | {noun=any} <target> {kind=visible} {subject=target})",
        "The page or an element contains the text, or the element is visible.", r#"I should see "Thank you""#),
    form(Expect, "+ ($person ($should (be [redirected/taken/sent/returned] [back] | end up | land/stay/remain) \
            | am/is/are [still] [redirected/taken]) on/at/to [the] <address:expected> [page] \
            | the (page | browser) $should redirect/navigate to <address:expected>) {subject=page} {about=url} {kind=text}",
        "The URL is this.", r#"I should be redirected to "/account""#),
    form(Expect, "+ [the text/message/error/warning] <value:expected> => (@appear | @show up | @be [back] [listed/shown/displayed/visible]) \
            (in/inside/within <target> {subject=target} | on the page/screen {subject=page}) {kind=textContains}",
        "The page or an element contains the text.", r#""Ann" should appear in the guests table"#),
    form(Expect, "+ there => (@be | @have been) $amount [data/visible/list] $members [shown/displayed/listed/visible/left] \
            $place {kind=holds} {subject=page}",
        "As `should have`.", "There should be more than 2 results"),
    form(Expect, "+ $amount $members $place => @be shown/showing/displayed/listed/visible {kind=holds} {subject=page}",
        "As `should have`.", "At least 2 cards should be shown"),
    form(Expect, "+ there => @be (a/an {kind=visible} | no [longer a/an] {kind=hidden}) {noun=any} <target> {subject=target}",
        "The element is visible, or hidden.", "There should be no error message"),
    form(Expect, "+ (the page | <target:outer>) => (@have/@contain/@include/@show/@display/@offer) (a/an {kind=visible} \
            | no {kind=hidden}) {noun=plain} <target> {subject=target}",
        "The element is visible there, or hidden.", "The sidebar should have a Billing link"),
    form(Expect, "+ no {noun=any} <target> => (be visible/shown/displayed/present | is/are visible/shown/displayed/present \
            | appear/appears) {kind=hidden} {subject=target}",
        "The element is hidden.", "No error message should be shown"),
    form(Expect, "+ a/the [PDF/CSV] file named/called <value:expected> => (@be | @have been) downloaded {kind=text} {subject=fileName}",
        "The downloaded file has this name.", r#"A file named "guests.csv" should be downloaded"#),
    form(Expect, "+ (no {negate=true} | a/an | exactly <count:sentTimes> | only <count:sentTimes> | <count:sentTimes>) [$method] \
            request/requests/call/calls => (@have been | @be | was/were) sent/made to <address:pattern> \
            [with $field (and/with $field)*] {subject=requests} {kind=sent}",
        "`A request to … should have been sent`", r#"Exactly one POST request should have been sent to "/api/pay""#),
    form(Expect, "+ <address:pattern> => (@have been | @be) requested/called/fetched [once {sentTimes=1} | twice {sentTimes=2} \
            | <count:sentTimes> times] {subject=requests} {kind=sent}",
        "`A request to … should have been sent`", r#""/api/rooms" should have been requested twice"#),
    form(WaitFor, "+ Wait (for the page to (load/reload/settle | finish loading | be loaded/idle) | until the page (loads \
            | has/is loaded | has finished loading) | for [the] network (idle | to be idle) | until the network is idle) \
            {subject=quiet} {kind=quiet}",
        "Waits until nothing that the last action set off is going on. Steps wait by themselves, so this is seldom needed.",
        "Wait for the page to load"),
    form(WaitFor, "+ Wait $atmost (for $address to $comparison | until $address ~ $comparison | for the page to $page \
            | until the page ~ $page | (for <target> to $predicate | until <target> ~ $predicate) {subject=target})",
        "A wait with a limit of its own.", "Wait up to 20 seconds for the receipt to appear"),
    form(WaitFor, "+ Wait [$atmost] for ([the text/message] <value:expected> {subject=page} {kind=textContains} \
            | {noun=any} <target> {subject=target} {kind=visible})",
        "Waits until the text or the element is visible.", "Wait for the results table"),
];

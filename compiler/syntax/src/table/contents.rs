//! Checks of lists, tables, files, pictures and accessibility.

use yam_formats::plan::step::Action::*;

use super::{Form, form};

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    form(Expect, "+ (the <words:column> column/columns | the values in the <words:column> column \
            | the $members) $place => $listed {subject=listing}",
        "Checks that a column or a list has exactly these texts, in this order.",
        r#"The "Name" column in the guests table should be "Ann", "Bob" and "Cy""#),
    form(Expect, "+ (the <words:column> column | the values in the <words:column> column | the $members) $place \
            => @be (sorted/ordered $order | in (ascending/alphabetical {order=ascending} | descending {order=descending}) order) \
            {kind=sorted} {subject=listing}",
        "Checks the order, as numbers or as dates if all are. Fewer than two cannot be judged.",
        "The items in the results list should be sorted descending"),
    form(Expect, "+ <target> => @be sorted/ordered (by [the] <words:column> [column] [,] $order \
            | $order by [the] <words:column> [column] | $order {of=item}) {kind=sorted} {subject=listing}",
        "The same.", "The guests table should be sorted by Name ascending"),
    form(Expect, "+ the number of $members ([on/in/of this/the page/screen/window] {subject=page} \
            | in/of/on <target> {subject=target}) => (@be | @equal) $amount {kind=holds}",
        "The same as `should have`.", "The number of rows in the guests table should be 3"),
    form(Expect, "+ ($file name | the (name of $file | [downloaded] filename | download/file name)) => $comparison {subject=fileName}",
        "Checks the name of a file.", r#"The file name should contain "invoice""#),
    form(Expect, "+ $file => ((@contain | @include) <value:expected> {kind=textContains} {subject=file} \
            | @match <value:expected> {kind=textMatches} {subject=file} \
            | (@be named/called | @have the name/filename) <value:expected> {kind=text} {subject=fileName})",
        "Checks a file's text, which may be plain, CSV, JSON or a PDF's, or its name. The downloaded file is the last \
            one; a click right before such a check saves what it downloads.",
        r#"The file {report} should contain "Ann""#),
    form(Expect, "+ (the page {subject=page} | <target> {subject=target}) => (look/looks (like | the same as) [$baseline | the] \
            <value:expected> [$picture] | match/matches ($baseline <value:expected> | the <value:expected> $picture)) \
            [[,] ignoring/masking/except <target:ignored> [and <target:ignored> [and <target:ignored>]]] {kind=looksLike}",
        "Compares the view or an element with a picture in `baselines/`.",
        r#"The page should look like "basket" ignoring the clock"#),
    form(Expect, "+ (the page {subject=page} | <target> {subject=target}) => (have/has no | not have [any]) $violations",
        "Runs the project's own axe-core. `serious` leaves the lesser ones out, and `except` the rules that it names.",
        "The page should have no accessibility violations"),
    form(Expect, "+ there => be/is/are no $violations ({subject=page} [on the/this page] | in/on <target> {subject=target})",
        "The same.", r#"There should be no serious accessibility violations except "color-contrast""#),
];

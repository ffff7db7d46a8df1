//! Sentences that capture a value.

use yam_formats::plan::step::Action::*;

use super::{Form, form};

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    form(Read, "$keep the (page title {from=title} | (page | + current [page] |) URL {from=url}) $capture",
        "Captures the page's title or URL.", "Remember the page title as title"),
    form(Read, "$keep the (text {from=text} | value {from=value} | <quoted:attribute> attribute \
            {from=attribute}) of <target> $capture",
        "Captures an element's text, value or attribute.", "Remember the text of the booking code as code"),
    form(Read, "+ ($keep the number/count of | Count the) $members $place $named {from=count}",
        "Captures how many there are, as `should have` counts them.",
        "Remember the number of rows in the orders table as before"),
    form(Read, "+ $keep the number/amount in/of <target> $capture {from=number}",
        "Captures the one number in an element, as the page's language writes it.",
        "Remember the number in the total as total"),
    form(Compute, "+ (Generate/Create | Make up) a/an (unique/random (name/username/value/string/title/subject {unique=name} \
            | email [address] {unique=email} | number {unique=number}) | [unique/random] UUID {unique=uuid}) \
            [(starting/prefixed with | with the prefix) <value:prefix>] $named {from=unique}",
        "Makes a value that no other run, row or retry has.", "Generate a unique email as address"),
    form(Compute, "+ $keep (today | today's date) [(plus {forward=true} | minus {forward=false}) <count:amount> \
            $dateunit] [in the format <quoted:format>] $capture {from=today}",
        "Captures a date, by the session's clock and time zone. Without a format it is like `2031-03-09`.",
        r#"Remember today plus 7 days in the format "DD.MM.YYYY" as due"#),
    form(Compute, "+ ($keep | Generate) the/a (one-time | one time | TOTP) code/password for/from <value:seed> $named \
            {from=oneTimeCode}",
        "Captures the code that an authenticator app would show for a base32 seed. Both are secrets.",
        "Remember the one-time code for {data.seed} as code"),
    form(Compute, "+ Calculate/Compute <operand:operand> $operator <operand:operand> ($operator <operand:operand>)* \
            [rounded to <number:decimals> decimals/decimal [places/place]] $named {from=calculation}",
        "Adds, subtracts, multiplies and divides in exact decimals.", "Calculate {price} * 3 + {shipping} as total"),
    form(Compute, "+ $keep <operand:value> $capture {from=copy}",
        "Gives a value a name.", r#"Remember "{first} {last}" as guest"#),
    form(Evaluate, "Run/Execute the script <value:script> [+ on <target>] [and remember/save the result $capture {from=result}]",
        "Runs JavaScript in the page. It may use `return` and `await`, or be a function. On an element, it sees that as \
            `element`.",
        r#"Run the script "return history.length" and remember the result as depth"#),
];

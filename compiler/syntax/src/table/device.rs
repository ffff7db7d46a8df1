//! Sentences that change what the page believes about its device, its place and the time.

use yam_formats::plan::step::Action::*;

use super::{Form, form};

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    form(Emulate, "+ (Use/Emulate/Prefer [the/a] $scheme (mode | [colour/color] scheme) \
            | Set the [system/preferred] colour/color scheme to $scheme | Switch/Set the browser/system to $scheme mode)",
        "Sets the colour scheme that the system prefers.", "Use dark mode"),
    form(Emulate, "+ (Emulate (the device <value:device> | [the/a/an] <value:device> [device/phone/tablet/viewport/screen]) \
            | (Use | Switch to) (the device <value:device> | [the/a/an] <value:device> device/phone/tablet/viewport/screen) \
            | Set the device to <value:device> \
            | Emulate a/an/the <words:device> [device] | Use a/an/the <words:device> device)",
        "Takes on the size, pixel ratio, touch screen and user agent of a phone or tablet.",
        r#"Emulate the device "iPhone 15""#),
    form(Emulate, "+ (Set the [browser/browser's] language/locale | Change/Switch the (browser/browser's language/locale \
            | locale)) to <value:language>",
        "Sets the language that the browser asks for and writes numbers and dates in.", r#"Set the language to "de-DE""#),
    form(Emulate, "+ Set/Change the [browser/browser's] (time zone | timezone) to <value:timeZone>",
        "Sets the browser's time zone.", r#"Set the time zone to "Asia/Tokyo""#),
    form(Emulate, "+ Set the [browser/browser's] location/geolocation to [latitude] <operand:latitude> (, | and) [longitude] \
            <operand:longitude>",
        "Sets the latitude and the longitude, and lets pages ask for them.", "Set the location to 59.91, 10.75"),
    form(Emulate, "+ (Allow/Grant {allowed=true} | Deny/Block/Revoke {allowed=false}) (the <value:permission> permission \
            | [the] (<value:permission> | <name:permission>) permission/permissions/access \
            | [the] permission [for] <value:permission>)",
        "Answers a page's request for a permission ahead of time.", r#"Allow the "notifications" permission"#),
    form(Emulate, "+ Set the (clock | system/current/browser clock/time/date) to <value:clock>",
        "Sets the time that pages see. It runs on from there.", r#"Set the clock to "2031-03-09T10:00:00Z""#),
    form(AdvanceClock, "+ (Advance/Fast-forward (the clock | [the] time) | Move the clock forward) (by |) <count:amount> \
            (seconds/second {unit=seconds} | minutes/minute {unit=minutes} | hours/hour {unit=hours} | days/day {unit=days})",
        "Moves the clock on, and fires the timers that fall due.", "Advance the clock by 30 minutes"),
];

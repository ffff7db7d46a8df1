//! What passes between Yam and a person at a visible browser.

use serde::{Deserialize, Serialize};

use crate::Ref;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "mode", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Prompt {
    /// Asks for the element that a phrase means.
    Pick { phrase: String, step: String, may_be_missing: bool },
    /// Lets the person use the application, and shows the last thing that was written down.
    Capture { steps: usize, last: String },
    /// Leaves the application to the person, until they say that they have signed in.
    SignIn,
    /// Takes the prompt away, once any typing that is in progress has been reported.
    End,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "gesture", rename_all = "camelCase")]
pub enum Gesture {
    /// A click that was held back.
    Clicked {
        element: Ref,
    },
    /// The element that was asked for, or one that is to be checked.
    Pointed {
        element: Ref,
    },
    /// A field or a list is about to be changed.
    Entered {
        element: Ref,
    },
    Typed {
        element: Ref,
        text: String,
    },
    Chose {
        element: Ref,
        labels: Vec<String>,
    },
    /// An Enter key that was held back.
    Confirmed {
        element: Ref,
    },
    /// The person did something that no sentence can express.
    Unsaid {
        what: String,
    },
    /// The person navigated by the address bar, or by going back or forward.
    Went {
        url: String,
    },
    Switched {
        is_main: bool,
    },
    /// The person answered a native dialog. A prompt's answer has its text.
    Answered {
        accepted: bool,
        text: Option<String>,
    },
    /// The element that was asked for is not on the page.
    Absent,
    /// The person has finished, or closed the window.
    Done,
}

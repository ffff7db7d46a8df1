//! Every diagnostic code, declared once with what it means.

crate::spelled! {
    Severity { Error = "error", Warning = "warning" }
}

macro_rules! codes {
    ($($variant:ident = $word:literal: $explanation:literal,)*) => {
        crate::spelled! {
            /// Programs match on the code; the wording of a message may change.
            Code { $($variant = $word),* }
        }

        impl Code {
            pub const fn explanation(self) -> &'static str {
                match self {
                    $(Self::$variant => $explanation),*
                }
            }
        }
    };
}

codes! {
    Config = "E_CONFIG": "The configuration is not valid YAML, or has an unknown key or a value of the wrong kind.",
    Binding = "E_BINDING": "A binding file is damaged, or its `id` differs from its path. Restore it from version control, or delete it and record again.",
    Unreadable = "E_UNREADABLE": "A file cannot be read, is too large, or is not saved as UTF-8.",
    Syntax = "E_SYNTAX": "A line stands outside any block, a header has no name, a guard is incomplete, or `targets.yaml` or a request file has the wrong shape.",
    Meta = "E_META": "The metadata in a header's parentheses has an unknown key or a bad value.",
    Signature = "E_SIGNATURE": "An `inputs:` or `outputs:` line is malformed. Each item is `name: type`, and an input that is not a secret may add `= default`.",
    GuardOrphan = "E_GUARD_ORPHAN": "A guard on a line of its own has no step to apply to. A step takes one guard.",
    DuplicateStory = "E_DUP_STORY": "Two stories or compositions have one name. Names are unique in a project.",
    TestEmpty = "E_TEST_EMPTY": "A `test:` or `run:` block lists nothing, and no story or composition has its name.",
    UnknownStory = "E_UNKNOWN_STORY": "A name refers to no story, or a composition contains itself.",
    Cycle = "E_CYCLE": "Stories run each other in a circle, so they would never finish.",
    Limit = "E_LIMIT": "A line is too long, or stories nest or repeat beyond Yam's limits.",
    Sigil = "E_SIGIL": "A step holds a selector or a marker such as `*value*`. Name the element in words, and put values in double quotes.",
    NoMatch = "E_NO_MATCH": "The line is not a sentence that Yam knows. The fix offers the nearest one that is.",
    Pattern = "E_PATTERN": "A regular expression, a JSON path or a date format is malformed.",
    StepAmbiguous = "E_STEP_AMBIGUOUS": "A line fits two custom steps, or a custom step and a built-in sentence. Reword one template.",
    StepLoad = "E_STEP_LOAD": "A file under `steps/` does not declare a usable custom step.",
    VarUndefined = "E_VAR_UNDEFINED": "A reference names an input, capture or data path that does not exist, or that has no value yet when the step runs.",
    VarRedefined = "E_VAR_REDEFINED": "A story captures one name twice.",
    NotAList = "E_NOT_A_LIST": "A `For each` goes over something other than a `json` input, a list in the data, or a captured list.",
    NotIdempotent = "E_NOT_IDEMPOTENT": "A story is run until it passes, and is not marked `idempotent`, so its actions could happen twice.",
    OutputUncaptured = "E_OUTPUT_UNCAPTURED": "A story declares an output that none of its steps captures.",
    InputRequired = "E_INPUT_REQUIRED": "A story is run without an input that has no default.",
    UnknownApi = "E_UNKNOWN_API": "A step names a request that no file under `api/` declares.",
    UnknownSetting = "E_UNKNOWN_SETTING": "A step names a device, language, time zone, permission, place or time that does not exist.",
    DuplicateApi = "E_DUP_API": "Two request files have one name.",
    Data = "E_DATA": "The data file is not a YAML mapping, or its `secrets` list names a path that does not exist.",
    AmbiguousTarget = "W_AMBIGUOUS_TARGET": "Several element ids claim one phrase. The first in alphabetical order is used.",
    UnknownUser = "W_UNKNOWN_USER": "A user's name is not configured, and is close to one that is. Such a user starts signed out.",
    UnusedCapture = "W_UNUSED_CAPTURE": "A captured value is never read and is not an output.",
    SecretUnset = "W_SECRET_UNSET": "A data value comes from an environment variable that is not set. A run that needs it stops before its first step.",
    BindingNoPhrases = "W_BINDING_NO_PHRASES": "A binding lists no phrase, so only a phrase with the same id finds it.",
    NoEffect = "W_NO_EFFECT": "The configuration sets keys that Yam accepts but does not act on.",
    StepNotLoaded = "W_STEP_NOT_LOADED": "A script under `steps/` is not loaded. Custom steps are YAML files.",
    Custom = "W_CUSTOM": "The step is a custom step, so its meaning is in a file under `steps/`.",
    LongSleep = "W_LONG_SLEEP": "A step sleeps for more than five seconds. Waiting for a state is faster and steadier.",
    SideEffectTool = "W_SIDE_EFFECT_TOOL": "A story that is exposed as a tool pays, deletes or publishes, and is not marked `idempotent`.",
    DialogUnarmed = "W_DIALOG_UNARMED": "A story answers dialogs, but has no answer ready for a step that could open one.",
    DialogNeverOpened = "W_DIALOG_NEVER_OPENED": "A dialog step has no step that could open its dialog.",
    HistoryButton = "W_HISTORY_BUTTON": "`Click the back button` moves through the browser's history. A button on the page is named in quotes.",
    NeverSeen = "W_NEVER_SEEN": "No recording has met this element, so a misspelt phrase would pass as absent.",
    PasswordLiteral = "W_PASSWORD_LITERAL": "A password is written in the flow itself. Take it from a `secret` input or from secret data.",
}

impl Code {
    pub fn severity(self) -> Severity {
        if self.as_str().starts_with('E') { Severity::Error } else { Severity::Warning }
    }
}

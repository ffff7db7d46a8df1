//! Any text as a JSON path is refused, or picks from a document.

#![no_main]

use serde_json::json;
use yam_formats::request::JsonPath;

libfuzzer_sys::fuzz_target!(|path: &str| {
    let document = json!({"a": [{"b": 1}, {"b": "é"}, [null]], "x-y": {"0": true, "length": 2}});
    let _ = JsonPath::parse(path).map(|path| path.pick(&document));
});

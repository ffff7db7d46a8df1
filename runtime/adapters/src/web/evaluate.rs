//! Runs a flow's own scripts, and the tools that a page declares, in the page's own world.

use serde::de::IgnoredAny;
use serde_json::{Map, Value};
use yam_driver::{Fault, Feature, Ref, Result};
use yam_formats::run::FailureClass;

use super::protocol::{Error, Node};
use super::scripts::SITE_TOOL;
use super::session::WebSession;
use super::world::Frame;

const CALL_IF_A_FUNCTION: &str = "(value, element) => (typeof value === 'function' ? value(element) : value)";

impl WebSession {
    /// Runs a flow's script. A lone expression, such as `document.title`, gives its value without `return`. If
    /// that is a function, it is called.
    pub(crate) async fn evaluate(&self, script: &str, element: Option<Ref>) -> Result<Value> {
        self.eval_settled::<IgnoredAny>("page", ()).await?;
        let frame = self.arrived(self.frame_id()).await?;
        let expression = script.trim_end().trim_end_matches(';');
        let mut function =
            format!("async function (element) {{ return ({CALL_IF_A_FUNCTION})((\n{expression}\n), element); }}");
        if !self.protocol.compiles(&frame.channel, format!("({function})")).await.map_err(Error::stale_if_lost)? {
            function = format!("async function (element) {{\n{script}\n}}");
        }
        let element = match element {
            Some(element) => Some(self.node_of(element).await?),
            None => None,
        };
        self.run_in_page(&frame, function, Vec::new(), element).await
    }

    pub(crate) async fn call_site_tool(&self, name: &str, input: &Map<String, Value>) -> Result<Value> {
        self.protocol.capabilities().require(Feature::SiteTools)?;
        self.eval_settled::<IgnoredAny>("page", ()).await?;
        let frame = self.arrived(self.frame_id()).await?;
        let arguments = vec![name.into(), input.clone().into()];
        let function = format!("(name, input) => {{\n{SITE_TOOL}return library.callSiteTool(name, input);\n}}");
        let mut outcome = self.run_in_page(&frame, function, arguments, None).await?;
        match outcome["declared"].as_array() {
            Some(declared) if declared.is_empty() => {
                Err(Fault::NotYet("not declared; the page has no tools".to_owned()))
            }
            Some(declared) => {
                let names = yam_formats::near::listed(declared.iter().filter_map(Value::as_str), "and");
                Err(Fault::NotYet(format!("not declared; the page has {names}")))
            }
            None => Ok(outcome["answer"].take()),
        }
    }

    async fn run_in_page(
        &self,
        frame: &Frame,
        function: String,
        values: Vec<Value>,
        element: Option<Node>,
    ) -> Result<Value> {
        let answer = self.protocol.call_as_user(&frame.page_realm()?, function, values, element).await;
        let failed = |message: String| Fault::Failed(FailureClass::Script, message);
        answer.map_err(|error| match error {
            Error::Threw(thrown) => failed(format!("the script threw {thrown}")),
            Error::DocumentGone | Error::Detached => {
                failed("the page went away before the script had finished".to_owned())
            }
            Error::Refused(why) => failed(format!("the script's result cannot be kept: {why}")),
            Error::Crashed | Error::BrowserGone => error.into(),
        })
    }
}

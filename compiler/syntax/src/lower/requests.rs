//! Mocks, and checks of the requests that the page sends.

use yam_formats::Code;
use yam_formats::address_pattern::{AddressPattern, Malformed};
use yam_formats::config::request::Method;
use yam_formats::plan::step::*;
use yam_formats::plan::value::ValueRef;

use super::{Lowered, Lowering};

impl Lowering<'_> {
    pub(super) fn mocking(&self) -> Lowered<Mocking> {
        Ok(match self.stated("effect") {
            Some("answer") => {
                let file = self.optional_value("file")?.map(MockBody::File);
                let body = self.optional_value("body")?.map(MockBody::Text).or(file);
                Mocking::Answer { requests: self.requests()?, status: self.status()?, body }
            }
            Some("fail") => Mocking::Fail(self.requests()?),
            Some("delay") => Mocking::Delay { requests: self.requests()?, seconds: self.seconds()? },
            _ => Mocking::Stop(self.part("pattern").map(|_| self.requests()).transpose()?),
        })
    }

    pub(super) fn response_wait(&self) -> Lowered<ResponseWait> {
        Ok(ResponseWait {
            requests: self.requests()?,
            status: self.status()?,
            capture: self.capture()?,
            json_path: self.pick()?,
            within: self.within()?,
        })
    }

    pub(super) fn sent_requests(&self) -> Lowered<SentRequests> {
        let mut fields = Vec::new();
        for (name, value) in self.parts("field").zip(self.parts("fieldValue")) {
            let name = if self.inside(name).starts_with('$') { self.json_path(name)? } else { self.value_of(name)? };
            fields.push((name, self.value_of(value)?));
        }
        Ok(SentRequests {
            requests: self.requests()?,
            fields,
            times: self.optional_count("sentTimes", 0..=MOST_TURNS)?,
        })
    }

    fn status(&self) -> Lowered<Option<ValueRef>> {
        self.optional_count("status", 200..=599)
    }

    fn requests(&self) -> Lowered<Requests> {
        let part = self.required("pattern")?;
        let pattern = self.value_of(part)?;
        let shape: String = pattern.parts().iter().map(|part| part.as_literal().unwrap_or("*")).collect();
        let Err(Malformed { why, meant }) = AddressPattern::parse(&shape) else {
            return Ok(Requests { method: self.stated("method").and_then(Method::parse), pattern });
        };
        let error = self.error(Code::Pattern, part, "this is not an address pattern");
        Err(match (meant, pattern.as_literal()) {
            (Some(meant), Some(_)) => error.did_you_mean(&ValueRef::literal(meant).to_string()),
            _ => error.label(why),
        }
        .into())
    }
}

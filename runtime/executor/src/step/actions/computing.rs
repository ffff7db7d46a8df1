//! Steps that make a value by themselves.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use yam_formats::plan::step::Computation;
use yam_formats::plan::value::ValueRef;

use crate::Failed;
use crate::step::session::Session;
use crate::values::computing::{one_time_codes, unique};
use crate::values::data_failure;

/// A code that would run out sooner than this is not worth typing, so the next one is awaited.
const SHORTEST_LIFE_SECONDS: u64 = 3;

impl Session {
    pub(super) async fn compute(&mut self, computation: &Computation) -> Result<Value, Failed> {
        let values = self.values();
        match computation {
            Computation::Unique { kind, prefix } => {
                Ok(unique(*kind, prefix.as_ref().map(|prefix| values.text(prefix)).transpose()?).into())
            }
            Computation::Today { shift, format } => {
                Ok(values.date(self.seat.settings.emulation.now(), shift.as_ref(), format.as_ref())?.into())
            }
            Computation::OneTimeCode(seed) => self.one_time_code(seed).await,
            Computation::Arithmetic(arithmetic) => values.calculate(arithmetic),
            Computation::Copy(value) => values.value(value),
        }
    }

    /// Goes by the real time, since the server that checks the code does.
    async fn one_time_code(&mut self, seed: &ValueRef) -> Result<Value, Failed> {
        let seed = self.values().text(seed)?;
        self.shared.secrets.add(&seed);
        let codes = one_time_codes(&seed).ok_or_else(|| {
            data_failure("the seed is not base32").next("give the key that the site shows beside its QR code")
        })?;
        let now = || Timestamp::now().as_second().unsigned_abs();
        let life = codes.step() - now() % codes.step();
        if life < SHORTEST_LIFE_SECONDS {
            tokio::time::sleep(Duration::from_secs(life)).await;
        }
        let code = codes.generate(now()).to_string();
        self.shared.secrets.add(&code);
        Ok(code.into())
    }
}

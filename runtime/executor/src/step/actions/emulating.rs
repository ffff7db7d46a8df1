//! Steps that change what the page believes about its device, its place and the time.

use std::str::FromStr;
use std::time::Duration;

use serde_json::Value;
use yam_driver::Act;
use yam_formats::emulation::{Location, Unknown};
use yam_formats::plan::step::{Setting, Step, TimeUnit};
use yam_formats::plan::value::ValueRef;

use crate::Failed;
use crate::attempt::Memo;
use crate::step::session::Session;
use crate::values::data_failure;

impl Session {
    pub(super) async fn emulate(&mut self, setting: &Setting) -> Result<Value, Failed> {
        let mut emulation = self.seat.settings.emulation.clone();
        match setting {
            Setting::Device(name) => emulation.set_device(self.named(name)?),
            Setting::Language(tag) => emulation.language = Some(self.named(tag)?),
            Setting::TimeZone(name) => emulation.time_zone = Some(self.named(name)?),
            Setting::ColorScheme(scheme) => emulation.color_scheme = Some(*scheme),
            Setting::Location { latitude, longitude } => {
                let degrees = |value| Ok::<_, Failed>(self.values().text(value)?.trim().parse().unwrap_or(f64::NAN));
                emulation.set_location(Location::new(degrees(latitude)?, degrees(longitude)?).map_err(data_failure)?);
            }
            Setting::Permission { name, is_allowed } => {
                _ = emulation.permissions.insert(self.named(name)?, *is_allowed)
            }
            Setting::Clock(time) => emulation.set_clock(&self.named(time)?),
        }
        let before = std::mem::replace(&mut self.seat.settings.emulation, emulation);
        let applied = self.apply_settings().await;
        if applied.is_err() {
            self.seat.settings.emulation = before;
        }
        applied.map(|()| Value::Null)
    }

    fn named<Named: FromStr<Err = Unknown>>(&self, written: &ValueRef) -> Result<Named, Failed> {
        let name = self.values().text(written)?;
        let unknown = |why: Unknown| {
            data_failure(format!("{} is not {}", self.values().quoted(&name), why.what)).next(why.to_string())
        };
        name.parse().map_err(unknown)
    }

    pub(super) async fn advance_clock(
        &mut self,
        step: &Step,
        amount: &ValueRef,
        unit: TimeUnit,
        memo: &mut Memo,
    ) -> Result<Value, Failed> {
        let millis = u64::from(self.values().count(amount)?) * unit.millis();
        // A timer that the last action is about to set would otherwise miss the time that passes.
        self.let_the_page_send(memo).await?;
        self.deliver_to_page(step, memo, Act::AdvanceClock(Duration::from_millis(millis))).await?;
        let offset = &mut self.seat.settings.emulation.clock_offset_ms;
        *offset = offset.saturating_add_unsigned(millis);
        self.apply_settings().await.map(|()| Value::Null)
    }
}

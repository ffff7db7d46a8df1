//! What a step has the browser emulate. A name that the sentence spells out is checked here.

use std::str::FromStr;

use yam_formats::Code;
use yam_formats::emulation::{ClockTime, ColorScheme, Device, Language, Location, Permission, Unknown, ZoneName};
use yam_formats::plan::step::Setting;
use yam_formats::plan::value::ValueRef;

use super::{Lowered, Lowering};

impl Lowering<'_> {
    pub(super) fn setting(&self) -> Lowered<Setting> {
        let has = |key| self.part(key).is_some();
        Ok(if has("device") {
            Setting::Device(self.name_of::<Device>("device")?)
        } else if has("language") {
            Setting::Language(self.name_of::<Language>("language")?)
        } else if has("timeZone") {
            Setting::TimeZone(self.name_of::<ZoneName>("timeZone")?)
        } else if has("clock") {
            Setting::Clock(self.name_of::<ClockTime>("clock")?)
        } else if has("permission") {
            let is_allowed = self.stated("allowed") == Some("true");
            Setting::Permission { name: self.name_of::<Permission>("permission")?, is_allowed }
        } else if has("latitude") {
            self.location()?
        } else {
            Setting::ColorScheme(self.stated_as("colorScheme", ColorScheme::parse)?)
        })
    }

    fn name_of<Named: FromStr<Err = Unknown>>(&self, key: &str) -> Lowered<ValueRef> {
        let value = self.words_as_value(self.required(key)?)?;
        let Some(Err(unknown)) = value.as_literal().map(Named::from_str) else { return Ok(value) };
        let error = self.error(
            Code::UnknownSetting,
            self.required(key)?,
            format!("this is not {} that Yam knows", unknown.what),
        );
        Err(match unknown.meant {
            Some(meant) => error.did_you_mean(&ValueRef::literal(meant).to_string()).guessing(),
            None => error.label(unknown.to_string()),
        }
        .into())
    }

    fn location(&self) -> Lowered<Setting> {
        let latitude = self.value("latitude")?;
        let longitude = self.value("longitude")?;
        let degrees = |value: &ValueRef| value.as_literal().map_or(0.0, |text| text.parse().unwrap_or(f64::NAN));
        match Location::new(degrees(&latitude), degrees(&longitude)) {
            Ok(_) => Ok(Setting::Location { latitude, longitude }),
            Err(why) => Err(self
                .error(Code::UnknownSetting, self.required("latitude")?, "there is no such place")
                .label(why)
                .into()),
        }
    }
}

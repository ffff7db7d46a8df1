//! What a browser makes its pages believe about the device, the place and the time.

mod devices;
mod names;

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::names::{ClockTime, Device, Language, Permission, Unknown, ZoneName};
use crate::config::Browser;
use crate::spelled;

spelled! {
    ColorScheme { Light = "light", Dark = "dark" }
}

/// `run.emulate`, or one of `run.profiles`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Profile {
    pub browser: Option<Browser>,
    pub device: Option<Device>,
    /// Replaces the device's size.
    pub viewport: Option<[NonZeroU32; 2]>,
    #[serde(alias = "locale")]
    pub language: Option<Language>,
    #[serde(alias = "timezone", alias = "timezoneId")]
    pub time_zone: Option<ZoneName>,
    pub color_scheme: Option<ColorScheme>,
    /// Short for `colorScheme`.
    pub dark_mode: Option<bool>,
    #[serde(alias = "geolocation")]
    pub location: Option<Location>,
    pub permissions: Vec<Permission>,
    /// The time at which each session starts.
    pub clock: Option<ClockTime>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "WrittenLocation")]
pub struct Location {
    pub latitude: f64,
    pub longitude: f64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a latitude and a longitude, as in [59.91, 10.75]")]
enum WrittenLocation {
    Pair([f64; 2]),
    Named { latitude: f64, longitude: f64 },
}

impl Location {
    pub fn new(latitude: f64, longitude: f64) -> Result<Self, &'static str> {
        let is_on_earth = latitude.abs() <= 90.0 && longitude.abs() <= 180.0;
        is_on_earth
            .then_some(Self { latitude, longitude })
            .ok_or("expected a latitude up to 90 and a longitude up to 180")
    }
}

impl TryFrom<WrittenLocation> for Location {
    type Error = &'static str;

    fn try_from(written: WrittenLocation) -> Result<Self, Self::Error> {
        let (WrittenLocation::Pair([latitude, longitude]) | WrittenLocation::Named { latitude, longitude }) = written;
        Self::new(latitude, longitude)
    }
}

/// What one session emulates now. Whatever is not set is left to the browser.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Emulation {
    pub device: Option<Device>,
    pub viewport: Option<[u32; 2]>,
    pub language: Option<Language>,
    pub time_zone: Option<ZoneName>,
    pub color_scheme: Option<ColorScheme>,
    pub location: Option<Location>,
    /// Whether each is granted or denied.
    pub permissions: BTreeMap<Permission, bool>,
    /// How far the session's clock is ahead of the real one.
    pub clock_offset_ms: i64,
}

impl Emulation {
    /// Takes what the profile sets, and keeps the rest.
    pub fn apply(&mut self, profile: &Profile) {
        profile.device.iter().for_each(|device| self.set_device(device.clone()));
        self.viewport = profile.viewport.map(|size| size.map(NonZeroU32::get)).or(self.viewport);
        self.language = profile.language.clone().or(self.language.take());
        self.time_zone = profile.time_zone.clone().or(self.time_zone.take());
        let of_dark_mode =
            profile.dark_mode.map(|is_dark| if is_dark { ColorScheme::Dark } else { ColorScheme::Light });
        self.color_scheme = profile.color_scheme.or(of_dark_mode).or(self.color_scheme);
        profile.location.iter().for_each(|location| self.set_location(*location));
        self.permissions.extend(profile.permissions.iter().map(|permission| (*permission, true)));
        profile.clock.iter().for_each(|time| self.set_clock(time));
    }

    pub fn set_device(&mut self, device: Device) {
        self.viewport = Some(device.viewport());
        self.device = Some(device);
    }

    /// Lets pages ask for it too, unless that has been denied.
    pub fn set_location(&mut self, location: Location) {
        self.location = Some(location);
        self.permissions.entry(Permission::Geolocation).or_insert(true);
    }

    pub fn set_clock(&mut self, time: &ClockTime) {
        let now = Timestamp::now();
        self.clock_offset_ms = time.instant(self.zone()).unwrap_or(now).as_millisecond() - now.as_millisecond();
    }

    pub fn has_touch(&self) -> bool {
        self.device.as_ref().is_some_and(Device::is_mobile)
    }

    fn zone(&self) -> TimeZone {
        self.time_zone.as_ref().map_or_else(TimeZone::system, ZoneName::zone)
    }

    /// The time as the session's pages have it.
    pub fn now(&self) -> ZonedDateTime {
        let now = Timestamp::now();
        now.checked_add(SignedDuration::from_millis(self.clock_offset_ms)).unwrap_or(now).to_zoned_datetime(self.zone())
    }
}

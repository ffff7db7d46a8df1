//! The texts that name a device, a language, a time zone or a time. Each is checked, and kept in its usual spelling.

use std::fmt;
use std::str::FromStr;

use icu_locale_core::LanguageIdentifier;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{self, TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::devices::{MODELS, Model, System};
use crate::{letters, near, spelled};

/// Why a text names nothing.
#[derive(Debug)]
pub struct Unknown {
    /// As in `a time zone`.
    pub what: &'static str,
    pub meant: Option<String>,
    pub example: &'static str,
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.meant {
            Some(meant) => write!(f, "did you mean `{meant}`?"),
            None => write!(f, "expected {}, such as {}", self.what, self.example),
        }
    }
}

/// Declares a text that only its `FromStr` can make.
macro_rules! checked_text {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = Unknown;

            fn try_from(written: String) -> Result<Self, Unknown> {
                written.parse()
            }
        }
    };
}

checked_text! {
    /// As in `iPhone 15`, or `iPhone 15 landscape`.
    Device
}

const ON_ITS_SIDE: &str = " landscape";

impl FromStr for Device {
    type Err = Unknown;

    fn from_str(written: &str) -> Result<Self, Unknown> {
        let spellings =
            || MODELS.iter().flat_map(|model| ["", ON_ITS_SIDE].map(|side| format!("{}{side}", model.name)));
        spellings().find(|name| letters(name) == letters(written)).map(Self).ok_or_else(|| Unknown {
            what: "a device",
            meant: near::nearest(written, MODELS.iter().map(|model| model.name)).map(str::to_owned),
            example: "iPhone 15, Pixel 7, iPad Mini or Desktop",
        })
    }
}

impl Device {
    fn model(&self) -> &'static Model {
        let name = self.0.trim_end_matches(ON_ITS_SIDE);
        MODELS.iter().find(|model| model.name == name).unwrap_or(&MODELS[0])
    }

    pub fn is_on_its_side(&self) -> bool {
        self.0.ends_with(ON_ITS_SIDE) || !self.is_mobile()
    }

    /// A mobile device has a touch screen, and heeds a page's `viewport` tag.
    pub fn is_mobile(&self) -> bool {
        !matches!(self.model().system, System::Desktop)
    }

    pub fn viewport(&self) -> [u32; 2] {
        if self.is_on_its_side() { self.model().landscape } else { self.model().portrait }
    }

    pub fn screen(&self) -> [u32; 2] {
        let [width, height] = self.model().screen;
        if self.0.ends_with(ON_ITS_SIDE) { [height, width] } else { [width, height] }
    }

    pub fn pixel_ratio(&self) -> f64 {
        self.model().pixel_ratio
    }

    pub fn user_agent(&self) -> Option<String> {
        self.model().user_agent()
    }
}

checked_text! {
    /// A BCP 47 tag, such as `de-DE`.
    Language
}

impl FromStr for Language {
    type Err = Unknown;

    fn from_str(written: &str) -> Result<Self, Unknown> {
        let tag = written.trim().replace('_', "-").parse::<LanguageIdentifier>();
        tag.map(|tag| Self(tag.to_string())).map_err(|_| Unknown {
            what: "a language's code",
            meant: None,
            example: "de-DE",
        })
    }
}

checked_text! {
    /// An IANA name, such as `Asia/Tokyo`.
    ZoneName
}

impl FromStr for ZoneName {
    type Err = Unknown;

    fn from_str(written: &str) -> Result<Self, Unknown> {
        let written = written.trim().replace(' ', "_");
        if let Some(name) = TimeZone::get(&written).ok().as_ref().and_then(TimeZone::iana_name) {
            return Ok(Self(name.to_owned()));
        }
        let known: Vec<String> = tz::db().available().map(|name| name.to_string()).collect();
        let city = |name: &str| name.rsplit('/').next().unwrap_or_default().to_lowercase();
        let by_city = known.iter().map(String::as_str).find(|name| city(name) == city(&written));
        let meant = by_city.or_else(|| near::nearest(&written, known.iter().map(String::as_str)));
        Err(Unknown { what: "a time zone", meant: meant.map(str::to_owned), example: "Asia/Tokyo or UTC" })
    }
}

impl ZoneName {
    pub fn zone(&self) -> TimeZone {
        TimeZone::get(&self.0).unwrap_or(TimeZone::UTC)
    }
}

checked_text! {
    /// An ISO date or time. Without an offset it is in the session's time zone.
    ClockTime
}

impl FromStr for ClockTime {
    type Err = Unknown;

    fn from_str(written: &str) -> Result<Self, Unknown> {
        let time = Self(written.trim().to_owned());
        let unknown = Unknown { what: "a date or a time", meant: None, example: "2031-03-09 or 2031-03-09T10:00:00Z" };
        time.instant(TimeZone::UTC).map(|_| time).ok_or(unknown)
    }
}

impl ClockTime {
    pub fn instant(&self, zone: TimeZone) -> Option<Timestamp> {
        self.0.parse().ok().or_else(|| zone.to_timestamp(self.0.parse::<DateTime>().ok()?).ok())
    }
}

spelled! {
    Permission {
        Geolocation = "geolocation", Notifications = "notifications", Camera = "camera", Microphone = "microphone",
        ClipboardRead = "clipboard-read", ClipboardWrite = "clipboard-write", Midi = "midi",
        Accelerometer = "accelerometer", Gyroscope = "gyroscope", Magnetometer = "magnetometer",
        BackgroundSync = "background-sync", PersistentStorage = "persistent-storage", LocalFonts = "local-fonts",
        ScreenWakeLock = "screen-wake-lock", StorageAccess = "storage-access", IdleDetection = "idle-detection",
    }
}

impl FromStr for Permission {
    type Err = Unknown;

    fn from_str(written: &str) -> Result<Self, Unknown> {
        let name = match letters(written).as_str() {
            "location" => "geolocation".to_owned(),
            "clipboard" => "clipboardread".to_owned(),
            "notification" => "notifications".to_owned(),
            other => other.to_owned(),
        };
        Self::ALL.iter().copied().find(|known| letters(known.as_str()) == name).ok_or_else(|| Unknown {
            what: "a permission",
            meant: near::nearest(written, Self::ALL.iter().map(|known| known.as_str())).map(str::to_owned),
            example: "notifications, geolocation, camera or clipboard-read",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_taken_as_people_type_them() {
        assert_eq!("iphone15 Landscape".parse::<Device>().unwrap().viewport(), [734, 343]);
        assert_eq!("DE_de".parse::<Language>().unwrap().as_str(), "de-DE");
        assert_eq!("america/new york".parse::<ZoneName>().unwrap().as_str(), "America/New_York");
        let noon = "2031-03-09 12:00".parse::<ClockTime>().unwrap();
        assert_eq!(noon.instant(TimeZone::get("Asia/Tokyo").unwrap()).unwrap().to_string(), "2031-03-09T03:00:00Z");
    }

    #[test]
    fn an_unknown_name_comes_with_the_nearest() {
        assert_eq!("Tokyo".parse::<ZoneName>().unwrap_err().meant.unwrap(), "Asia/Tokyo");
        assert_eq!("Pixle 7".parse::<Device>().unwrap_err().meant.unwrap(), "Pixel 7");
        assert!("German".parse::<Language>().is_err() && "03/09/2031".parse::<ClockTime>().is_err());
    }
}

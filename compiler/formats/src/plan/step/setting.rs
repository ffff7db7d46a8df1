//! What a step has the browser emulate from then on.

use crate::emulation::ColorScheme;
use crate::plan::value::ValueRef;
use crate::spelled;

#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    Device(ValueRef),
    Language(ValueRef),
    TimeZone(ValueRef),
    ColorScheme(ColorScheme),
    Location { latitude: ValueRef, longitude: ValueRef },
    Permission { name: ValueRef, is_allowed: bool },
    Clock(ValueRef),
}

spelled! {
    TimeUnit { Seconds = "seconds", Minutes = "minutes", Hours = "hours", Days = "days" }
}

impl TimeUnit {
    pub fn millis(self) -> u64 {
        match self {
            Self::Seconds => 1000,
            Self::Minutes => 60_000,
            Self::Hours => 3_600_000,
            Self::Days => 86_400_000,
        }
    }
}

impl Setting {
    pub(super) fn values_mut(&mut self) -> Vec<&mut ValueRef> {
        match self {
            Self::Device(value) | Self::Language(value) | Self::TimeZone(value) | Self::Clock(value) => vec![value],
            Self::Permission { name, .. } => vec![name],
            Self::Location { latitude, longitude } => vec![latitude, longitude],
            Self::ColorScheme(_) => Vec::new(),
        }
    }
}

//! The commands that take one tab, frame or worker from one [`Emulation`] to another.

use chromiumoxide::cdp::browser_protocol::emulation::{
    MediaFeature, ScreenOrientation, ScreenOrientationType, SetDeviceMetricsOverrideParams, SetEmulatedMediaParams,
    SetGeolocationOverrideParams, SetLocaleOverrideParams, SetTimezoneOverrideParams, SetTouchEmulationEnabledParams,
    SetUserAgentOverrideParams,
};
use chromiumoxide::cdp::browser_protocol::page::AddScriptToEvaluateOnNewDocumentParams;
use chromiumoxide::cdp::js_protocol::runtime::EvaluateParams;
use yam_formats::emulation::{Device, Emulation, Location};

use super::overrides::Changes;
use crate::web::events::TargetKind;
use crate::web::scripts::HOOKS_OBJECT;

pub(crate) fn metrics([width, height]: [u32; 2], device: Option<&Device>) -> SetDeviceMetricsOverrideParams {
    let Some(device) = device else { return SetDeviceMetricsOverrideParams::new(width, height, 1, false) };
    let orientation = match device.is_on_its_side() {
        true => {
            ScreenOrientation::new(ScreenOrientationType::LandscapePrimary, if device.is_mobile() { 90 } else { 0 })
        }
        false => ScreenOrientation::new(ScreenOrientationType::PortraitPrimary, 0),
    };
    let [screen_width, screen_height] = device.screen().map(|side| Some(side.into()));
    SetDeviceMetricsOverrideParams {
        screen_width,
        screen_height,
        screen_orientation: Some(orientation),
        ..SetDeviceMetricsOverrideParams::new(width, height, device.pixel_ratio(), device.is_mobile())
    }
}

impl Changes<'_> {
    pub(super) fn emulate(&mut self, old: &Emulation, new: &Emulation) {
        if new.clock_offset_ms != old.clock_offset_ms {
            self.set_clock(new.clock_offset_ms);
        }
        // A worker has the rest from its page.
        if !self.kind.has_a_document() {
            return;
        }
        if let (Some(size), TargetKind::Tab) = (new.viewport, self.kind)
            && (new.viewport != old.viewport || new.device != old.device)
        {
            self.send(metrics(size, new.device.as_ref()));
        }
        if new.has_touch() != old.has_touch() {
            self.send(SetTouchEmulationEnabledParams::new(new.has_touch()));
        }
        if new.device != old.device || new.language != old.language {
            // An empty user agent leaves the browser's own.
            let agent =
                SetUserAgentOverrideParams::new(new.device.as_ref().and_then(Device::user_agent).unwrap_or_default());
            let accept_language = new.language.as_ref().map(|tag| tag.as_str().to_owned());
            self.send(SetUserAgentOverrideParams { accept_language, ..agent });
        }
        if let (Some(tag), true) = (&new.language, new.language != old.language) {
            self.send(SetLocaleOverrideParams { locale: Some(tag.as_str().to_owned()) });
        }
        if let (Some(zone), true) = (&new.time_zone, new.time_zone != old.time_zone) {
            self.send(SetTimezoneOverrideParams::new(zone.as_str()));
        }
        if let (Some(scheme), true) = (new.color_scheme, new.color_scheme != old.color_scheme) {
            let features = Some(vec![MediaFeature::new("prefers-color-scheme", scheme.as_str())]);
            self.send(SetEmulatedMediaParams { media: None, features });
        }
        if let (Some(Location { latitude, longitude }), true) = (new.location, new.location != old.location) {
            self.send(
                SetGeolocationOverrideParams::builder().latitude(latitude).longitude(longitude).accuracy(1).build(),
            );
        }
    }

    fn set_clock(&mut self, offset_ms: i64) {
        let source = format!("{HOOKS_OBJECT}?.setClock({offset_ms})");
        match self.kind {
            TargetKind::Tab | TargetKind::Frame => {
                // Scripts run in the order in which they were added, so the latest wins.
                let script = AddScriptToEvaluateOnNewDocumentParams::new(source);
                self.send(AddScriptToEvaluateOnNewDocumentParams { run_immediately: Some(true), ..script });
            }
            TargetKind::Worker => self.send(EvaluateParams::new(source)),
            TargetKind::StartingWorker | TargetKind::BackgroundWorker => {}
        }
    }
}

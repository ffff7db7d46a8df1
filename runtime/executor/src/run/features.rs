//! Refuses a flow that its browser cannot do, before the flow's first step.

use yam_driver::{Capabilities, Fault, Feature};
use yam_formats::emulation::Emulation;
use yam_formats::plan::Story;
use yam_formats::plan::step::{ElementAction, Setting, Step, StepKind};

use crate::Failed;
use crate::attempt::failure_of;

pub(super) fn ensure_supported(capabilities: Capabilities, stories: &[&Story]) -> Result<(), Failed> {
    for (story, step) in stories.iter().flat_map(|story| story.all_steps().map(move |step| (story, step))) {
        let refused = |fault: Fault| failure_of(fault).finding("needed by", format!("{}:{}", story.file, step.line));
        for feature in needed_by(step) {
            capabilities.require(feature).map_err(refused)?;
        }
    }
    Ok(())
}

/// What a value names is known only when the step runs, and is refused then.
fn needed_by(step: &Step) -> Vec<Feature> {
    match &step.kind {
        StepKind::Element { action: ElementAction::Drop(_), .. } => vec![Feature::FileDrops],
        StepKind::SiteTool { .. } => vec![Feature::SiteTools],
        StepKind::Emulate(setting) => emulation_of(setting).as_ref().map(Feature::needed_for).unwrap_or_default(),
        _ => Vec::new(),
    }
}

fn emulation_of(setting: &Setting) -> Option<Emulation> {
    let mut emulation = Emulation::default();
    match setting {
        Setting::Device(name) => emulation.set_device(name.as_literal()?.parse().ok()?),
        Setting::Permission { name, is_allowed } => {
            emulation.permissions.insert(name.as_literal()?.parse().ok()?, *is_allowed);
        }
        _ => return None,
    }
    Some(emulation)
}

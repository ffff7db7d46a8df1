//! End to end: the real binary, a real browser, and servers on loopback. One test binary, so that it links once.

#![allow(clippy::unwrap_used)]

mod agent;
mod allowances;
mod application;
mod bundles;
mod by_hand;
mod callers;
mod canaries;
mod custom_steps;
mod dependencies;
mod diagnostics;
mod django;
mod docs;
mod editor;
mod faults;
mod first_run;
mod gateways;
mod healing;
mod hosts;
mod identity;
mod limits;
mod manual;
mod messages;
mod numbers;
mod phrases;
mod policies;
mod properties;
mod proposals;
mod released;
mod reports;
mod requests;
mod resume;
mod resume_whole;
mod rows;
mod saved_files;
mod secrets;
mod sessions;
mod shell;
mod splitting;
mod storage;
mod store;
mod support;
mod terminal;
mod tidying;
mod values;
